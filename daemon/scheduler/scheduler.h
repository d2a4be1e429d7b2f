/* Carries each job one way: intake, router, pool, commit. When the machine fails at any of these,
 * the job is postponed, never failed. */
#ifndef SCHEDULER_SCHEDULER_H
#define SCHEDULER_SCHEDULER_H

#include "scheduler/job.h"

struct scheduler;

struct scheduler_client {
    /* The job's outcome is in out/. */
    void (*finished)(void *context, const struct job *job);
    /* The stats may have changed. The scheduler must not be stopped from inside. */
    void (*changed)(void *context);
};

struct scheduler_stats {
    bool active;    /* Something is under way, or will become ready by settling. */
    size_t waiting; /* Files in in/. */
    size_t jobs;    /* Claimed, and not yet published. */
    size_t blocked; /* Files, folders and jobs that wait for a writer or for the machine. */
    uint64_t noticed;
};

/* `solvers` runs the jobs and `probes` the probes. Both stay the caller's, who stops them. */
struct scheduler *scheduler_open(uv_loop_t *loop, struct spool *spool, struct pool *solvers,
                                 struct pool *probes, const struct scheduler_client *client,
                                 void *context);

/* Takes up what recover_jobs() found. Call it before the loop next runs. */
void scheduler_take_up(struct scheduler *scheduler, const struct delivery *left, size_t left_count);

/* Starts it, or gives it new settings for the jobs to come. */
void scheduler_configure(struct scheduler *scheduler, const struct settings *settings,
                         struct queues *queues);

void scheduler_rescan(struct scheduler *scheduler);

/* The pool's capacity may have grown. */
void scheduler_wake(struct scheduler *scheduler);

struct scheduler_stats scheduler_stats(const struct scheduler *scheduler);
const struct intake *scheduler_intake(const struct scheduler *scheduler);

/* Every unfinished job, oldest first, linked by job->link. */
const struct list *scheduler_jobs(const struct scheduler *scheduler);

/* Outcomes that are known are still published; other jobs run at the next start. Free it once the
 * loop has run out. */
void scheduler_stop(struct scheduler *scheduler);
void scheduler_free(struct scheduler *scheduler);

#endif
