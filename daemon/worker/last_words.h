/* Tells the daemon, from a signal handler, what the worker is dying of when the signal alone does
 * not: a forbidden system call, a stack overflow, or a crash that followed a failed allocation. */
#ifndef WORKER_LAST_WORDS_H
#define WORKER_LAST_WORDS_H

#include "base/problem.h"

MUST_USE bool last_words_prepare(struct problem *problem);

#endif
