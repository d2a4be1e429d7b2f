/* Runs tasks: the one seam between a job's bytes and the place where it runs.
 *
 * Tasks of one config start in the order given, and configs take turns. Workers are started when
 * needed and kept for the next task. What they leave waiting is offered to a runner, if there is
 * one, which has it run somewhere else. */
#ifndef POOL_POOL_H
#define POOL_POOL_H

#include "pool/task.h"

#include <uv.h>

struct pool;

struct pool_stats {
    size_t size, busy, idle; /* Its own workers. */
    size_t capacity;         /* How many tasks it has use for at once, with its runner. */
    bool paused;
    uint64_t started; /* Workers, ever. */
    uint64_t lost;    /* Workers that ended with a job's failure, or by themselves. */
};

enum pool_interest {
    POOL_THIS,
    POOL_NOT_THIS,
    POOL_NONE_OF_THESE /* Nor any other of the same config, for now. */
};

/* A runner either gives a task that it took an outcome and calls its `done`, even from inside
 * `take`, or else hands it back. */
struct pool_runner {
    enum pool_interest (*consider)(struct pool_runner *runner, const struct task *task);
    void (*take)(struct pool_runner *runner, struct task *task);
    size_t capacity; /* What it adds to the pool's. */
};

/* `program` is the worker's path, and must outlast the pool. At most `size` tasks run at once. */
struct pool *pool_open(uv_loop_t *loop, const char *program, size_t size);
void pool_resize(struct pool *pool, size_t size);

/* task->done is called later, on the loop, exactly once unless the pool is stopped first. */
void pool_submit(struct pool *pool, struct task *task);

/* These return whether the pool has forgotten the task. The first takes back one that waits; the
 * second also kills a worker that runs nothing else. Not from inside a task's `done`. */
MUST_USE bool pool_withdraw(struct pool *pool, struct task *task);
MUST_USE bool pool_abort(struct pool *pool, struct task *task);

/* NULL for none. */
void pool_set_runner(struct pool *pool, struct pool_runner *runner);

/* For the runner: it may want tasks that it has turned down; this task is first in line again. */
void pool_offer_again(struct pool *pool);
void pool_hand_back(struct pool *pool, struct task *task);

/* While it is paused no task starts. */
void pool_pause(struct pool *pool, bool paused);

/* Ends the workers that have been idle for `idle_for` ms. */
void pool_trim(struct pool *pool, uint64_t idle_for);

struct pool_stats pool_stats(const struct pool *pool);

/* Kills the workers and forgets the tasks. Not from inside a task's `done`. Free it once the loop
 * has run out. */
void pool_stop(struct pool *pool);
void pool_free(struct pool *pool);

#endif
