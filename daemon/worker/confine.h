/* Takes from a new process all that a solver must not have. Nothing gives it back. */
#ifndef WORKER_CONFINE_H
#define WORKER_CONFINE_H

#include "base/problem.h"
#include "worker/filter.h"

#include <stdint.h>

struct confinement {
    enum filter filter;
    int ruleset;     /* Landlock's, or -1. */
    uint64_t memory; /* For a plugin, beyond what is mapped already. */
    uint64_t disk;
};

/* Returns the descriptor on which the filter asks about calls, or -1. */
MUST_USE int confine(const struct confinement *confinement, struct problem *problem);

#endif
