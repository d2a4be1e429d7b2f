/* Jobs that wait in work/jobs/ for another try. They hold no input and no result meanwhile. Each is
 * tried again soon at first and then seldom, for as long as it takes. */
#ifndef SCHEDULER_POSTPONED_H
#define SCHEDULER_POSTPONED_H

#include "scheduler/job.h"

struct postponed;

struct postponed_client {
    uint64_t (*max_input)(void *context, const char *queue);
    /* If the job has to run again, job->input has been read, or has the error. */
    void (*resumed)(void *context, struct job *job);
};

struct postponed *postponed_open(uv_loop_t *loop, struct spool *spool,
                                 const struct postponed_client *client, void *context);
void postponed_set_longest_delay(struct postponed *postponed, int64_t delay);

/* The delay follows from job->setbacks, which must have grown by one since the last time. */
void postponed_add(struct postponed *postponed, struct job *job);

/* Call it when any job is finished. */
void postponed_forget(struct postponed *postponed, struct job *job);

/* How many jobs have failed often enough to count as blocked. They still count while they are tried
 * again, or slow ones might never all be blocked at one time. */
size_t postponed_blocked(const struct postponed *postponed);

/* The jobs remain the caller's. Free it once the loop has run out. */
void postponed_stop(struct postponed *postponed);
void postponed_free(struct postponed *postponed);

#endif
