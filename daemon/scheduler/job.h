/* A file, from its claim to the publishing of its outcome. */
#ifndef SCHEDULER_JOB_H
#define SCHEDULER_JOB_H

#include "catalog/router.h"
#include "commit/commit.h"
#include "intake/intake.h"

enum stage {
    STAGE_SOLVING, /* With the router or the pool. */
    STAGE_COMMITTING,
    STAGE_POSTPONED, /* The machine failed it, or an earlier daemon left it. */
};

struct job {
    struct list link; /* In the list of all jobs, oldest first. */
    struct scheduler *scheduler;
    struct pace *pace;
    enum stage stage;
    struct commit commit; /* Holds the job's label from the start. */
    struct input input;
    uint64_t input_size;
    struct route *route;
    struct task task;     /* Its config is NULL until the solver is known. */
    struct buffer report; /* The text of its .err. */
    bool recovered;       /* An earlier daemon committed it: only commit.delivery tells of it. */

    struct heap_node retry;
    unsigned setbacks;
    char *setback; /* Why it was last postponed. */
    bool resumed;  /* It counts against the limit of postponed jobs that run at once. */

    char name[]; /* As it was dropped, even if too long. */
};

struct job *job_new(const struct label *label, const char *name);
void job_free(struct job *job);

static inline const struct label *job_label(const struct job *job)
{
    return &job->commit.delivery.label;
}

/* Fills in the delivery from the task's outcome. */
void job_prepare_delivery(struct job *job);

/* Frees all that an attempt held, so that the job can run again. */
void job_reset(struct job *job);

/* One line for the job's end, or for its setback. */
void job_log_end(const struct job *job);
void job_log_setback(const struct job *job);

#endif
