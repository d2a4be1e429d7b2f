/* One call of a plugin on one input, and what came of it. A task knows nothing of the spool. */
#ifndef POOL_TASK_H
#define POOL_TASK_H

#include "base/list.h"
#include "host/diagnostic.h"
#include "host/payload.h"
#include "host/verdict.h"
#include "pool/solver_config.h"

struct outcome {
    enum verdict verdict;
    char *result; /* If solved; but see `in_file`. */
    size_t size;
    bool in_file; /* A program's large result is in `file`, which has no name and no writer. */
    int file;
    int score;                     /* A probe's; or 1 or 0, from `complete`. */
    struct diagnostic *diagnostic; /* If not solved. */
    bool unusable;                 /* Postponed because the plugin can no longer be loaded. */
    uint64_t nanoseconds;          /* How long the solver took. */
};

/* Makes it a failure, and returns its empty diagnostic to fill in. */
struct diagnostic *outcome_fail(struct outcome *outcome, enum verdict verdict);

/* Frees only the result, once that is on disk. Its size stays. */
void outcome_drop_result(struct outcome *outcome);

/* Leaves it zeroed. */
void outcome_free(struct outcome *outcome);

/* A probe and `complete` have 2 s each, whatever the config's `timeout`. */
enum task_kind {
    TASK_SOLVE,
    TASK_PROBE,    /* Needs only the head of its input, which may be larger than `max_input`. */
    TASK_COMPLETE, /* Reads the whole input, as a solve does, so that must fit `max_input`. */
    TASK_GENERATE, /* Has a seed and a size in place of an input. Its outcome is as a solve's. */
};

/* What other machines have found out about a job. It carries over when the job is postponed. */
struct task_past {
    struct limits needs;   /* It has outgrown limits lower than these. */
    enum verdict outgrown; /* How it last did. */
    unsigned losses;       /* How often its machine went silent. */
    uint64_t retry_at;     /* In the loop's time. No machine gets it sooner. */
};

/* The owner sets the fields before `outcome`, zeroes the rest, and keeps it all until `done`. */
struct task {
    enum task_kind kind;
    struct solver_config *config;
    const struct payload *input;
    void (*done)(struct task *task);
    struct task_past past;
    const char *name;      /* Of the job, or NULL. */
    const bool *throttled; /* Whether its owner has too many results already; or NULL. */
    uint64_t seed, size;   /* For TASK_GENERATE. */

    struct outcome outcome;

    struct list link;
    bool suspect;   /* It has ended a worker, and gets one more try in a new one. */
    bool disturbed; /* Its input has changed while it was read in place. */
};

static inline bool task_inspects(const struct task *task)
{
    return task->kind == TASK_PROBE || task->kind == TASK_COMPLETE;
}

#endif
