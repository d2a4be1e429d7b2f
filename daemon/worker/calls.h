/* Answers the system calls that the filter puts to the supervisor. Each waits until then. */
#ifndef WORKER_CALLS_H
#define WORKER_CALLS_H

#include "worker/scratch.h"

#include <sys/types.h>

/* A plugin's process tells its supervisor of these by prctl(CALLS_EVENT, event, value). It runs
 * the plugin's code, so no event may loosen a limit. */
#define CALLS_EVENT 0x73706f6f
enum event {
    EVENT_LOADED,    /* Whether it will fork for each job. */
    EVENT_JOB_ENDED, /* Whether it failed. The scratch folder is to be emptied. */
    EVENT_JOB_DIED,  /* The wait status of a job that gave no answer. */
    EVENT_NO_FORK,   /* An errno. */
    EVENT_TRAPPED,   /* The number of a forbidden call. Any thread may give this one. */
};

/* Set the first five fields, and zero the rest. */
struct calls {
    int listener;
    pid_t leader;
    const struct scratch *scratch;
    bool program, has_landlock;

    bool loaded, forks;
    bool grew;  /* A plugin has made a task or a file. */
    bool wrote; /* It may have changed the scratch folder since that was emptied. */
    bool job_died;
    int job_status;
    char forbidden[64];    /* The first such call. Its thread has had SIGSYS. */
    const char *failed_to; /* What the machine could not do for the job, */
    int error;             /* and why. */
};

/* Answers one call. After `job_died` or `error` the caller stays waiting, to be killed. */
void calls_answer(struct calls *calls);

#endif
