#include "spool/status_file.h"

#include "base/io.h"
#include "spool/browse.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define MAX_SIZE ((off_t)16 << 20)

const char *status_file_path(enum status_file which)
{
    static const char *const paths[] = {"work/status.json", "work/metrics.prom", "work/solvers"};
    return paths[which];
}

static int replace(int folder, const char *name, mode_t mode, bool sync, const struct buffer *text)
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
    int error = io_write(file, text->data, text->size);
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

int status_file_write(const struct spool *spool, enum status_file which, const struct buffer *text)
{
    SCOPED_FD work = spool_folder(spool, AREA_WORK, "");
    bool sync = which == STATUS_FILE_SOLVERS;
    int error =
        work < 0 ? work : replace(work, basename(status_file_path(which)), 0640, sync, text);
    return error || !sync ? error : sync_folder(spool_sync_method(spool), work);
}

int status_file_export(const char *path, const struct buffer *text)
{
    return replace(AT_FDCWD, path, 0644, false, text);
}

int status_file_read(const struct spool *spool, enum status_file which, struct buffer *text)
{
    struct stat status;
    SCOPED_FD work = spool_folder(spool, AREA_WORK, "");
    SCOPED_FD file = browse_open(work, basename(status_file_path(which)));
    if (file < 0 || fstat(file, &status) != 0)
        return file < 0 ? file : -errno;
    if (status.st_size > MAX_SIZE)
        return -EFBIG;
    size_t size = (size_t)status.st_size;
    ssize_t got = io_read_at(file, buffer_room(text, size + 1), size, 0);
    if (got < 0)
        return (int)got;
    text->size += (size_t)got;
    return 0;
}
