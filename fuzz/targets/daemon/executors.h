/* Stand-ins for this machine's workers and for a cluster. A task ends when the simulation says so.
 */
#ifndef DAEMON_EXECUTORS_H
#define DAEMON_EXECUTORS_H

#include "pool/executor.h"

enum executor_mishap {
    EXECUTOR_WORKS,
    EXECUTOR_POSTPONES, /* The machine fails the task. */
    EXECUTOR_RETURNS,   /* It gives back what it has not answered. */
    EXECUTOR_MISHAP_COUNT
};

extern struct executors {
    struct executor local, remote;
    const struct solver_config *limited; /* That of a queue with `workers = 1`, or NULL. */
    size_t per_queue;                    /* The most workers that one queue may have. */
    unsigned failing_starts;             /* So many of the next workers cannot be started. */
    bool plugins_are_gone;               /* That is why. */
    bool remote_lacks_one;               /* It does not have that solver. */
    bool remote_is_choosy;               /* It takes no large input. */
    bool have_failed;                    /* The machine has failed a task. */
    unsigned shrinks;                    /* How often the idle workers were told to give way. */
    unsigned recalls;                    /* How often one was asked for a task that waits. */
    size_t batch_count;
} executors;

/* Forgets every task, as when the daemon is killed. */
void executors_reset(void);

/* Ends the running task of one of the batches. */
void executors_step(size_t number, enum executor_mishap mishap);

/* How many workers of this executor have tasks of this kind. */
size_t executors_count(const struct executor *executor, enum task_kind kind);

/* Returns all that the cluster has. */
void executors_leave_cluster(void);

/* Each job that waits in a worker's batch is about to start, and must be free to. */
void executors_check_waiting(void);

#endif
