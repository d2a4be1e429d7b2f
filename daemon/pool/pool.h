/* Runs tasks: the one seam between a job's bytes and the place where it runs.
 *
 * Tasks of one recipe start in the order given, and recipes take turns. Workers are started when
 * needed and kept for the next task. */
#ifndef POOL_POOL_H
#define POOL_POOL_H

#include "pool/task.h"

#include <uv.h>

struct pool;

struct pool_census {
    size_t size, busy, idle;
    uint64_t started; /* Workers, ever. */
    uint64_t lost;    /* Workers that ended with a job's failure, or by themselves. */
};

/* `program` is the worker's path, and must outlast the pool. At most `size` tasks run at once. */
struct pool *pool_open(uv_loop_t *loop, const char *program, size_t size);
void pool_resize(struct pool *pool, size_t size);

/* task->done is called later, on the loop, exactly once unless the pool is stopped first. */
void pool_submit(struct pool *pool, struct task *task);

/* While it is paused no task starts. */
void pool_pause(struct pool *pool, bool paused);

/* Ends the workers that have been idle for `idle_for` ms. */
void pool_trim(struct pool *pool, uint64_t idle_for);

struct pool_census pool_census(const struct pool *pool);

/* Kills the workers and forgets the tasks. Not from inside a task's `done`. Free it once the loop
 * has run out. */
void pool_stop(struct pool *pool);
void pool_free(struct pool *pool);

#endif
