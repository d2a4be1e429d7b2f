/* A place where tasks run: this machine's workers, or a cluster. An executor holds no backlog. It
 * takes what it can start now, and whoever has the tasks decides which go first. */
#ifndef POOL_EXECUTOR_H
#define POOL_EXECUTOR_H

#include "pool/task.h"

#define EXECUTOR_MAX_BATCH 64

enum cancel_scope { CANCEL_IF_WAITING, CANCEL_EVEN_IF_STARTED };

struct executor {
    /* How many jobs it has use for at once. */
    size_t capacity;

    /* Whether it could start a job of this config now. */
    bool (*has_room)(struct executor *executor, struct solver_config *config);

    /* Takes any of the tasks, puts NULL in their places, and returns how many it took. One worker
     * gets no more than `batch_size`. Unless the executor is stopped first, each task then has
     * its `done` called, perhaps from inside this call, or else is returned. The local executor
     * takes at least one task that inspects. */
    size_t (*start)(struct executor *executor, struct task **tasks, size_t count,
                    size_t batch_size);

    /* Returns the task at once, if it still has it, and ends the solver's work on it. Others of
     * its batch may be returned with it. */
    void (*cancel)(struct executor *executor, struct task *task, enum cancel_scope scope);

    /* Gives back the descriptors and processes that it holds and is not using. May be NULL. */
    void (*shrink)(struct executor *executor);

    /* The owner sets these. It gets back tasks that must be started anew, and empties the list. */
    void (*returned)(void *owner, struct list *tasks);
    void *owner;
};

#endif
