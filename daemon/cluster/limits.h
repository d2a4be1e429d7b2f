/* What fits where: a job's limits against a machine's, and quick jobs into one trip over the
 * network. No system calls here. */
#ifndef CLUSTER_LIMITS_H
#define CLUSTER_LIMITS_H

#include "host/limits.h"
#include "host/verdict.h"

#define CLUSTER_MAX_BATCH_SIZE 64

/* Lowers each of `limits` that is above its `ceiling`. */
void machine_limits_lower(struct limits *limits, const struct limits *ceiling);

/* Raises each of `limits` that is below its `floor`. */
void machine_limits_raise(struct limits *limits, const struct limits *floor);

/* The first of `limits` that is below its need, or NULL. */
const struct limit_row *machine_limits_shortfall(const struct limits *limits,
                                                 const struct limits *needs);

/* Whether the verdict is due to a limit that was `applied` below what the job was `granted`. It is
 * then no fault of the job's, and `needs` is raised just past that limit. */
bool machine_limits_outgrown(enum verdict verdict, const struct limits *applied,
                             const struct limits *granted, struct limits *needs);

/* The verdict on a job that needs more of a limit that machine_limits_shortfall() gave. */
enum verdict machine_limits_verdict(const struct limit_row *row);

/* A batch is how many jobs one worker is given at a time: one, unless they are so quick that it
 * would mostly wait for the network. Returns the next, after a job that took `nanoseconds`. */
size_t next_batch_size(size_t batch_size, uint64_t nanoseconds);

#endif
