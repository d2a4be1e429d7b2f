#include "spool/dirty.h"

#include "base/io.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

static uint64_t kibibytes_of(const char *text, const char *key)
{
    const char *line = strstr(text, key);
    return line ? strtoull(line + strlen(key), NULL, 10) : 0;
}

uint64_t dirty_bytes(void)
{
    char text[4096] = "";
    SCOPED_FD file = openat(AT_FDCWD, "/proc/meminfo", O_RDONLY | O_CLOEXEC);
    if (file < 0 || io_read_at(file, text, sizeof text - 1, 0) < 0)
        return 0;
    return (kibibytes_of(text, "\nDirty:") + kibibytes_of(text, "\nWriteback:")) << 10;
}
