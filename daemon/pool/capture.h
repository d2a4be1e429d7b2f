/* What a worker prints on standard output and error. Only its end is kept. */
#ifndef POOL_CAPTURE_H
#define POOL_CAPTURE_H

#include "base/buffer.h"
#include "pool/blame.h"

/* A zeroed capture is empty and ready. */
struct capture {
    uint64_t size; /* Of all that has been read. */
    struct buffer tail;
    bool echo;
    struct buffer unshown; /* The start of a line that is to be echoed. */
};

/* Takes all that the pipe holds. Returns whether more may come. */
bool capture_read(struct capture *capture, int pipe);

/* Shows what is kept and what follows on standard error, escaped, up to 1M in all. */
void capture_echo(struct capture *capture);

/* Once the worker has exited and all is read: fills in the rest of `death`, which has its status.
 * The texts last until capture_free(). */
void capture_finish(struct capture *capture, struct death *death);

void capture_free(struct capture *capture);

#endif
