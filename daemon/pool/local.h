/* The executor that runs tasks in this machine's workers.
 *
 * Workers are started when needed, and kept a while for the next task that they can serve. Its
 * capacity limits the workers that solve. Probes and calls of `complete` have workers of their own,
 * which do not count. */
#ifndef POOL_LOCAL_H
#define POOL_LOCAL_H

#include "pool/executor.h"

#include <uv.h>

struct local;
struct worker;

/* Of the workers that solve. */
struct worker_stats {
    size_t limit, busy;
    uint64_t started;
    uint64_t lost; /* Ended with a job's failure, or by themselves. */
};

/* `program` is the worker's path, and must outlast the executor. */
struct local *local_open(uv_loop_t *loop, const char *program);
struct executor *local_executor(struct local *local);

/* Sets the capacity, and ends the idle workers, which may hold plugins that are out of date. */
void local_configure(struct local *local, size_t workers);

/* Takes over a worker that has loaded its solver and has had no task. */
void local_adopt(struct local *local, struct worker *worker);

/* Kills the worker that has this task and no other. Returns whether there was one: the task is
 * then forgotten. Not from inside a task's `done`. */
MUST_USE bool local_cancel(struct local *local, const struct task *task);

struct worker_stats local_stats(const struct local *local);

/* Kills the workers and forgets their tasks. Not from inside a task's `done`. Free it once the loop
 * has run out. */
void local_stop(struct local *local);
void local_free(struct local *local);

#endif
