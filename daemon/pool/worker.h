/* One worker, as the daemon sees it: it takes a batch of tasks, and each task is timed, and blamed
 * for what goes wrong, on its own. The task that a worker is running is always the first that it
 * has not answered. */
#ifndef POOL_WORKER_H
#define POOL_WORKER_H

#include "pool/task.h"
#include "wire/message.h"

#include <uv.h>

struct worker;

/* None of these is called from inside a call to the worker, and only `greeted` may stop it or give
 * it to another owner. */
struct worker_events {
    /* The plugin is loaded. May be NULL. */
    void (*greeted)(void *owner, const struct greeting *greeting);
    /* The task has its outcome. */
    void (*finished)(void *owner, struct task *task);
    /* These tasks must go to another worker. The owner empties the list. */
    void (*returned)(void *owner, struct list *tasks);
    /* The batch is over, and the worker can take another. */
    void (*idle)(void *owner);
    /* The worker is gone and must not be used again: `lost` to a failure, or else retired.
     * `cause` says why the plugin did not load, and is NULL if it did. A cause without `lost` is a
     * shortage on the machine. */
    void (*ended)(void *owner, bool lost, const char *cause);
};

/* Fails if the machine is short of processes or descriptors. Those of a worker that has ended come
 * free only in later turns of the loop. */
MUST_USE struct worker *worker_start(uv_loop_t *loop, const char *program,
                                     struct solver_config *config,
                                     const struct worker_events *events, void *owner,
                                     struct problem *problem);

/* For a worker that has no tasks. */
void worker_set_owner(struct worker *worker, const struct worker_events *events, void *owner);

/* Whether it can run tasks of this config: one with the same code and the same limits, apart from
 * `timeout`. That and the options come from each task's own config. */
bool worker_serves(const struct worker *worker, const struct solver_config *config);

/* Moves up to `most` tasks, and at least one, from the front of `tasks` to a worker that has none.
 * It must serve them all; their kinds and configs may differ. A suspect may only be at the front
 * for a new worker. */
void worker_give(struct worker *worker, struct list *tasks, size_t most);

/* Whether this is the one task that it has. */
bool worker_has_only(const struct worker *worker, const struct task *task);

/* If it has the task and has not begun it, returns all that it has not begun. With `even_running`
 * it also gives up a task that it has begun, and ends. The events come from inside this call. */
void worker_cancel(struct worker *worker, const struct task *task, bool even_running);

/* Kills it. Its tasks are forgotten, and no event follows. */
void worker_stop(struct worker *worker);

#endif
