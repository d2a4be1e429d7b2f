/* Leaves the supervisor a note, from a signal handler, on what a plugin is dying of: one of these
 * letters, and then its stack as text. */
#ifndef WORKER_CRASH_HANDLER_H
#define WORKER_CRASH_HANDLER_H

#include "base/problem.h"

enum crash {
    CRASH_PLAIN = 'P',
    CRASH_NO_MEMORY = 'M',     /* It followed a failed allocation. */
    CRASH_STACK_OVERFLOW = 'S' /* It ran out of stack. */
};

/* Names in a stack take reading the code's files, so without `may_open` there is no stack. */
MUST_USE bool crash_handler_install(bool may_open, struct problem *problem);

#endif
