#include "spool/status_file.h"

#include "base/io.h"
#include "spool/browse.h"
#include "spool/move.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>

#define MAX_SIZE ((off_t)16 << 20)

const char *status_file_path(enum status_file which)
{
    static const char *const paths[] = {"work/status.json", "work/metrics.prom", "work/solvers"};
    return paths[which];
}

int status_file_write(const struct spool *spool, enum status_file which, const struct buffer *text)
{
    SCOPED_FD work = spool_folder(spool, AREA_WORK, "");
    bool sync = which == STATUS_FILE_SOLVERS;
    int error = work < 0 ? work
                         : move_replace(work, basename(status_file_path(which)), 0640, sync,
                                        text->data, text->size);
    return error || !sync ? error : sync_folder(spool_sync_method(spool), work);
}

int status_file_export(const char *path, const struct buffer *text)
{
    return move_replace(AT_FDCWD, path, 0644, false, text->data, text->size);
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
