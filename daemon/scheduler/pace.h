/* How far one queue's claims may run ahead of its solving. No system calls here.
 *
 * Quick jobs are claimed hundreds at a time, to share their trips to the disk and to the workers.
 * Slow ones are claimed one for each worker, and stay in in/ until then, where their owners can
 * still take them back. */
#ifndef SCHEDULER_PACE_H
#define SCHEDULER_PACE_H

#include "intake/intake.h"

struct pace {
    struct table_node entry;
    char queue[MANIFEST_NAME_SIZE];
    size_t window;
    size_t solving, committing, postponed;
    uint64_t solving_bytes;
};

/* `capacity` is how many jobs can run at once. The caller adds max_input. */
struct appetite pace_appetite(const struct pace *pace, size_t capacity);

/* A job took this long in its solver. */
void pace_learn(struct pace *pace, uint64_t nanoseconds);

#endif
