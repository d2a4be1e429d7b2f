#include "base/io.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

int io_write(int fd, const void *data, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t count = write(fd, (const char *)data + done, size - done);
        if (count >= 0)
            done += (size_t)count;
        else if (errno != EINTR)
            return -errno;
    }
    return 0;
}

ssize_t io_read_at(int fd, void *data, size_t size, off_t offset)
{
    size_t done = 0;
    while (done < size) {
        ssize_t count = pread(fd, (char *)data + done, size - done, offset + (off_t)done);
        if (count == 0)
            break;
        if (count > 0)
            done += (size_t)count;
        else if (errno != EINTR)
            return -errno;
    }
    return (ssize_t)done;
}

int io_copy(int to, int from, size_t size)
{
    char piece[64 << 10];
    int error = 0;
    for (size_t done = 0; done < size && !error; done += sizeof piece) {
        size_t wanted = size - done < sizeof piece ? size - done : sizeof piece;
        ssize_t count = io_read_at(from, piece, wanted, (off_t)done);
        error = count < 0                ? (int)count
                : (size_t)count < wanted ? -EIO
                                         : io_write(to, piece, wanted);
    }
    return error;
}

void io_close(int *fd)
{
    if (*fd >= 0)
        close(*fd);
    *fd = -1;
}

int io_take(int *fd)
{
    int taken = *fd;
    *fd = -1;
    return taken;
}

struct io_path io_path(int fd)
{
    struct io_path path;
    snprintf(path.text, sizeof path.text, "/proc/self/fd/%d", fd);
    return path;
}
