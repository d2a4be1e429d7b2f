#include "base/path.h"

#include "base/memory.h"

#include <limits.h>
#include <string.h>
#include <unistd.h>

bool path_is_within(const char *path, const char *folder)
{
    size_t size = strcmp(folder, "/") == 0 ? 0 : strlen(folder);
    return strncmp(path, folder, size) == 0 && (path[size] == '\0' || path[size] == '/');
}

char *path_absolute(const char *path)
{
    char here[PATH_MAX];
    return path[0] != '/' && getcwd(here, sizeof here) ? memory_format("%s/%s", here, path)
                                                       : memory_string(path);
}
