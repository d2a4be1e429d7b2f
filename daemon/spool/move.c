#include "spool/move.h"

#include "base/io.h"
#include "spool/ids.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

/* NFS and many FUSE mounts answer EINVAL: they have no such rename. */
static int rename_if_free(int from_folder, const char *from, int to_folder, const char *to)
{
    if (from_folder < 0 || to_folder < 0)
        return from_folder < 0 ? from_folder : to_folder;
    return renameat2(from_folder, from, to_folder, to, RENAME_NOREPLACE) == 0 ? 0 : -errno;
}

int move_file(int from_folder, const char *from, int to_folder, const char *to)
{
    int error = rename_if_free(from_folder, from, to_folder, to);
    if (error != -EINVAL)
        return error;
    /* Not link and unlink: a crash between the two would leave a job in two states. */
    if (fstatat(to_folder, to, &(struct stat){0}, AT_SYMLINK_NOFOLLOW) == 0)
        return -EEXIST;
    return errno == ENOENT && renameat(from_folder, from, to_folder, to) == 0 ? 0 : -errno;
}

int move_into_inbox(int from_folder, const char *from, int to_folder, const char *to)
{
    int error = rename_if_free(from_folder, from, to_folder, to);
    if (error != -EINVAL)
        return error;
    return linkat(from_folder, from, to_folder, to, 0) == 0 && unlinkat(from_folder, from, 0) == 0
               ? 0
               : -errno;
}

static int move_aside(int out, const char *name)
{
    struct stat status;
    if (fstatat(out, name, &status, AT_SYMLINK_NOFOLLOW) != 0)
        return errno == ENOENT ? 0 : -errno;

    uint64_t id = ids_of_outcome(&status);
    int error;
    do
        error = move_file(out, name, out, names_set_aside(name, id++ % NAMES_ID_END).text);
    while (error == -EEXIST);
    return error == -ENOENT ? 0 : error; /* A consumer took it first. */
}

int move_outcomes_aside(int out, const struct label *label, const char *result)
{
    int error = out < 0 ? out : move_aside(out, result ? result : names_outcome(label, false).text);
    return error ? error : move_aside(out, names_outcome(label, true).text);
}

int move_replace(int folder, const char *name, mode_t mode, bool sync, const void *data,
                 size_t size)
{
    /* node_exporter reads only what ends in .prom. */
    SCOPED_BUFFER(new_name);
    buffer_format(&new_name, "%s.new", name);
    const char *draft = buffer_text(&new_name);

    /* Whatever has that name is never opened: it may be a link, in a folder that others write. */
    unlinkat(folder, draft, 0);
    int file = openat(folder, draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    if (file < 0)
        return -errno;
    fchmod(file, mode); /* In spite of the umask. */
    int error = io_write(file, data, size);
    if (!error && sync && fsync(file) != 0)
        error = -errno;
    if (close(file) != 0 && !error)
        error = -errno;
    if (!error && renameat(folder, draft, folder, name) != 0)
        error = -errno;
    if (error)
        unlinkat(folder, draft, 0);
    return error;
}
