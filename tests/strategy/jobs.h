/* Writes the text of jobs for the tests. */
#ifndef STRATEGY_JOBS_H
#define STRATEGY_JOBS_H

#include "base/buffer.h"
#include "support/random.h"

/* A whole job of random programs, one a line, with IFs up to `depth` deep. The caller frees it. */
char *job_random(struct random *random, unsigned programs, unsigned depth);

/* `head`, then `body` a number of times, then `tail`. The caller frees it. */
char *job_repeat(const char *head, const char *body, size_t times, const char *tail);

#endif
