/* A first-come, first-served line in front of this machine's workers, for callers that have no
 * core to choose for them: spoolctl, and a joined machine. */
#ifndef POOL_POOL_H
#define POOL_POOL_H

#include "pool/local.h"

struct pool;

/* `program` is the worker's path, and must outlast the pool. At most `size` tasks run at once. */
struct pool *pool_open(uv_loop_t *loop, const char *program, size_t size);

/* As local_configure() and local_adopt(). */
void pool_resize(struct pool *pool, size_t size);
void pool_adopt(struct pool *pool, struct worker *worker);

/* task->done is called later, on the loop, exactly once unless the pool is stopped first. */
void pool_submit(struct pool *pool, struct task *task);

/* These return whether the pool has forgotten the task. The first takes back one that waits; the
 * second also kills a worker that runs nothing else. Not from inside a task's `done`. */
MUST_USE bool pool_withdraw(struct pool *pool, struct task *task);
MUST_USE bool pool_abort(struct pool *pool, struct task *task);

/* While it is paused no task starts. */
void pool_pause(struct pool *pool, bool paused);

struct worker_stats pool_stats(const struct pool *pool);

/* Kills the workers and forgets the tasks. Not from inside a task's `done`. Free it once the loop
 * has run out. */
void pool_stop(struct pool *pool);
void pool_free(struct pool *pool);

#endif
