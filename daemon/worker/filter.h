/* The worker's system-call filters. Any call outside them raises SIGSYS and has no effect. */
#ifndef WORKER_FILTER_H
#define WORKER_FILTER_H

#include "base/problem.h"

enum filter {
    FILTER_LOADING, /* Computation, and what dlopen needs: opening for reading, mapping code. */
    FILTER_SOLVING  /* Computation, and talking to the daemon. */
};

/* Filters add up, and none can be taken off. */
MUST_USE bool filter_install(enum filter filter, struct problem *problem);

#endif
