/* A job's input on its way to a worker.
 *
 * A small one is held whole, so that many fit in one message. A large one stays in its file and
 * travels as a descriptor, so that the worker can read it in place. */
#ifndef HOST_PAYLOAD_H
#define HOST_PAYLOAD_H

#include "base/problem.h"

#include <stddef.h>
#include <stdint.h>

#define PAYLOAD_SMALL ((size_t)64 << 10)

struct payload {
    uint64_t size;
    char *data;    /* All of a small input; of a large one, what a probe may see. */
    size_t held;   /* How many bytes `data` has. */
    int fd;        /* The file of a large input, or -1. */
    bool is_local; /* No cache lies between its times and a writer, and asking for them does not
                      block. */
};

#define PAYLOAD_NONE ((struct payload){.fd = -1})

/* Reads a regular file of `size` bytes. The caller still owns `fd`. Blocks.
 * Returns 0 or a negative errno, which is -EAGAIN if the file has become shorter. */
MUST_USE int payload_load(struct payload *payload, int fd, uint64_t size);

/* How many bytes of `data` a probe sees. */
size_t payload_probe_size(const struct payload *payload);

/* Leaves PAYLOAD_NONE. */
void payload_free(struct payload *payload);

#endif
