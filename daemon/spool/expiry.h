/* `keep`: removes one queue's old inputs from done/, and their records from the history. A pass
 * goes in short steps, and may be given up after any of them.
 *
 * A job is old when both its id and the end that its record gives are. The file's own dates are
 * never a reason to remove it. */
#ifndef SPOOL_EXPIRY_H
#define SPOOL_EXPIRY_H

#include "spool/history.h"

/* The wall clock, as its distance in ms from a clock that does not step. */
struct trusted_clock {
    bool is_set;
    int64_t offset;  /* What is believed. */
    int64_t jumped;  /* A larger one that is not yet believed, */
    int64_t held_at; /* and since when it has held. */
};

/* Zero it, and set `queue`. */
struct expiry {
    const char *queue;

    /* Before each step. Times are in ms, and `now` is the time since the machine started. */
    int64_t keep, now;
    bool restart;

    /* After each step. */
    bool is_over;
    int error; /* The pass's first negative errno, or 0. */
    uint64_t removed;

    struct trusted_clock clock;
    struct buffer summaries; /* Of the segments that have been read, and can no longer grow. */
    struct expiry_pass *pass;
};

void expiry_step(struct expiry *expiry, struct spool *spool);
void expiry_free(struct expiry *expiry);

/* The time that may be believed, in ms since 1970. A step back is followed at once. A step forward
 * is followed once it has held for `keep`: all that is older than the step is then due anyway. */
int64_t expiry_trusted_time(struct trusted_clock *clock, int64_t wall, int64_t now, int64_t keep);

#endif
