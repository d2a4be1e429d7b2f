#include "spoolctl/user_path.h"

#include "base/buffer.h"
#include "base/io.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>

#define READ_FLAGS (O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC)
#define STEP_FLAGS (O_PATH | O_DIRECTORY | O_CLOEXEC)

static bool same_file(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

static bool is_in_spool(const struct spool *spool, int start)
{
    struct stat root, here, below = {0};
    SCOPED_FD work = spool_folder(spool, AREA_WORK, "");
    if (fstatat(work, "..", &root, 0) != 0)
        return true;
    SCOPED_FD folder = openat(start, ".", STEP_FLAGS);
    for (; fstat(folder, &here) == 0 && !same_file(&here, &below); below = here) {
        if (same_file(&here, &root))
            return true;
        SCOPED_FD left = folder;
        folder = openat(left, "..", STEP_FLAGS);
    }
    return false;
}

static int open_step(const struct spool *spool, int folder, const char *name, int flags)
{
    int fd = openat(folder, name, flags | O_NOFOLLOW);
    if (fd >= 0)
        return fd;
    int error = -errno;
    struct stat status;
    if (fstatat(folder, name, &status, AT_SYMLINK_NOFOLLOW) != 0 || !S_ISLNK(status.st_mode))
        return error;
    if (spool && is_in_spool(spool, folder))
        return -ELOOP;
    fd = openat(folder, name, flags);
    return fd >= 0 ? fd : -errno;
}

static int enter(const struct spool *spool, int parent, const char *name, bool make)
{
    int folder = open_step(spool, parent, name[0] ? name : ".", STEP_FLAGS);
    if (folder != -ENOENT || !make)
        return folder;
    bool made = mkdirat(parent, name, 0777) == 0 || errno == EEXIST;
    return made ? open_step(spool, parent, name, STEP_FLAGS) : -errno;
}

static int follow_path(const struct spool *spool, const char *path, bool make)
{
    SCOPED_BUFFER(copy);
    buffer_add_text(&copy, path);
    char *rest = buffer_text(&copy);
    SCOPED_FD folder = open_step(spool, AT_FDCWD, path[0] == '/' ? "/" : ".", STEP_FLAGS);
    while (folder >= 0 && rest) {
        const char *name = strsep(&rest, "/");
        SCOPED_FD parent = folder;
        folder = rest || make ? enter(spool, parent, name, make)
                              : open_step(spool, parent, name[0] ? name : ".", READ_FLAGS);
    }
    return io_take(&folder);
}

int user_path_open(const struct spool *spool, const char *path)
{
    return follow_path(spool, path, false);
}

int user_path_make_folder(const struct spool *spool, const char *path)
{
    return follow_path(spool, path, true);
}

const char *user_path_explain(int error)
{
    return error == -ELOOP ? "a link in the spool, or a loop of links, is not followed"
                           : strerror(-error);
}
