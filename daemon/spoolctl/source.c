#include "spoolctl/source.h"

#include "base/io.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* A worker takes a large input as a file, so a stream is collected in one that lives in memory. */
static int load_stream(struct payload *payload, int stream, uint64_t max_size)
{
    SCOPED_FD copy = memfd_create("input", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    if (copy < 0)
        return -errno;

    char piece[PAYLOAD_SMALL];
    uint64_t size = 0;
    for (ssize_t count; size <= max_size && (count = read(stream, piece, sizeof piece)) != 0;) {
        int error = count < 0 ? -errno : io_write(copy, piece, (size_t)count);
        if (error)
            return error;
        size += (uint64_t)count;
    }
    if (fcntl(copy, F_ADD_SEALS, F_SEAL_WRITE | F_SEAL_GROW | F_SEAL_SHRINK) != 0)
        return -errno;
    return payload_load(payload, copy, size);
}

/* Whether the worker can be given the descriptor itself. Files in /proc claim to be empty. */
static bool is_whole_file(int fd, const struct stat *status)
{
    return S_ISREG(status->st_mode) && status->st_size > (off_t)PAYLOAD_SMALL &&
           lseek(fd, 0, SEEK_CUR) == 0 && (fcntl(fd, F_GETFL) & O_ACCMODE) == O_RDONLY;
}

int source_load(struct payload *payload, const char *path, uint64_t max_size)
{
    SCOPED_FD fd = path ? open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY)
                        : fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0);
    struct stat status;
    if (fd < 0 || fstat(fd, &status) != 0)
        return -errno;
    return is_whole_file(fd, &status) ? payload_load(payload, fd, (uint64_t)status.st_size)
                                      : load_stream(payload, fd, max_size);
}
