/* What fits where: a job's limits against a machine's, and quick jobs into one trip over the
 * network. No system calls here. */
#ifndef CLUSTER_LIMITS_H
#define CLUSTER_LIMITS_H

#include "host/limits.h"
#include "host/verdict.h"

#define CLUSTER_MAX_BATCH_SIZE 64

/* The load of a job that has a worker to itself. One of a batch of n weighs 1/n of this. */
#define WORKER_LOAD ((size_t)1 << 16)

/* Each limit is the lower of the two; or, if `higher`, the higher. */
struct limits limits_combine(struct limits one, const struct limits *other, bool higher);

/* The first of `limits` that is below its need, or NULL. */
const struct limit_row *limits_shortfall(const struct limits *limits, const struct limits *needs);

/* Whether the verdict is due to a limit that was `applied` below what the job was `granted`. It is
 * then no fault of the job's, and `needs` is raised just past that limit. */
bool limits_outgrown(enum verdict verdict, const struct limits *applied,
                     const struct limits *granted, struct limits *needs);

/* A batch is how many jobs one worker is given at a time: one, unless they are so quick that it
 * would mostly wait for the network. Returns the next, after a job that took `nanoseconds`. */
size_t next_batch_size(size_t batch_size, uint64_t nanoseconds);

#endif
