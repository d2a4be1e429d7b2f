/* Whole reads and writes on blocking descriptors. */
#ifndef BASE_IO_H
#define BASE_IO_H

#include "base/problem.h"

#include <sys/types.h>

/* Returns 0 or a negative errno. */
MUST_USE int io_write(int fd, const void *data, size_t size);

/* Reads from `offset` up to `size` bytes or the end. Returns the count, or a negative errno. */
MUST_USE ssize_t io_read_at(int fd, void *data, size_t size, off_t offset);

/* Writes the first `size` bytes of the file `from`. Returns 0 or a negative errno. */
MUST_USE int io_copy(int to, int from, size_t size);

/* Closes *fd unless it is negative, and sets it to -1. */
void io_close(int *fd);

/* Hands a descriptor on: returns *fd, and sets it to -1. */
int io_take(int *fd);

/* A path that leads to the very file of a descriptor, whatever has become of its name. */
struct io_path {
    char text[32];
};

struct io_path io_path(int fd);

/* Declares a descriptor, or a negative errno, that is closed at the end of its block. */
#define SCOPED_FD __attribute__((cleanup(io_close))) int

#endif
