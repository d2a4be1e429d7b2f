#include "host/ownership.h"

#include "base/buffer.h"

#include <errno.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define MAX_LINKS 40 /* The kernel's own limit. */

/* A folder that anyone may write lets them replace a plugin at any depth below it, unless it is
 * sticky, as /tmp is. Into the plugin's own folder they could put new plugins even then. */
static bool check_folder(const char *folder, bool own_folder, struct problem *problem)
{
    struct stat status;
    if (stat(folder, &status) != 0)
        return problem_set(problem, "%s: %s", folder, strerror(errno));
    if ((status.st_mode & S_IWOTH) && (own_folder || !(status.st_mode & S_ISVTX)))
        return problem_set(problem, "anyone may overwrite it, since anyone may write in %s",
                           folder);
    return true;
}

/* Takes the path apart from its end. A link on the way is a second path to check. */
static bool check_path(char *path, bool own_folder, int *links, struct problem *problem)
{
    for (char *slash; (slash = strrchr(path, '/')); own_folder = false) {
        char target[PATH_MAX] = "";
        bool linked = readlink(path, target, sizeof target - 1) > 0;
        *slash = '\0';
        if (!check_folder(path[0] ? path : "/", own_folder, problem))
            return false;
        if (!linked)
            continue;
        if (++*links > MAX_LINKS)
            return problem_set(problem, "%s", strerror(ELOOP));
        SCOPED_BUFFER(followed);
        if (target[0] != '/')
            buffer_format(&followed, "%s/", path);
        buffer_add_text(&followed, target);
        if (!check_path(buffer_text(&followed), own_folder, links, problem))
            return false;
    }
    return true;
}

bool ownership_check(const char *plugin, struct problem *problem)
{
    struct stat status;
    if (stat(plugin, &status) != 0)
        return problem_set(problem, "%s", strerror(errno));
    if (!S_ISREG(status.st_mode))
        return problem_set(problem, "it is not a regular file");
    if (status.st_mode & S_IWOTH)
        return problem_set(problem, "anyone may overwrite it; run chmod o-w on it");

    SCOPED_BUFFER(path);
    buffer_add_text(&path, plugin);
    return check_path(buffer_text(&path), true, &(int){0}, problem);
}
