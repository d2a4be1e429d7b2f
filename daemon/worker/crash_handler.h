/* Tells the daemon, from a signal handler, what the worker is dying of when the signal alone does
 * not: a forbidden system call, a stack overflow, or a crash that followed a failed allocation. */
#ifndef WORKER_CRASH_HANDLER_H
#define WORKER_CRASH_HANDLER_H

#include "base/problem.h"

MUST_USE bool crash_handler_install(struct problem *problem);

#endif
