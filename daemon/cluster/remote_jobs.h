/* The daemon's tasks that are out with other machines: its half of the talk in message.h.
 *
 * A remote job belongs to the first machine that speaks for it, for as long as that machine keeps
 * speaking. It ends exactly once, and whatever comes for it afterwards is dropped. */
#ifndef CLUSTER_REMOTE_JOBS_H
#define CLUSTER_REMOTE_JOBS_H

#include "cluster/broker.h"
#include "pool/task.h"

struct remote_jobs;

enum ending {
    ENDING_DONE,     /* The task has its outcome. */
    ENDING_RETURNED, /* Nobody took it, or its machine gave it back. */
    ENDING_LOST,     /* Its machine went silent while the broker was there. */
};

/* `holder` is the machine's address, or 0. The callee must not call any of the functions below. */
typedef void remote_job_ended(void *owner, struct task *task, enum ending ending, uint64_t holder);

struct remote_jobs *remote_jobs_open(uv_loop_t *loop, struct broker *broker,
                                     remote_job_ended *ended, void *owner);

/* Whether as many are out as may ever be. */
bool remote_jobs_full(const struct remote_jobs *remote_jobs);
size_t remote_jobs_count(const struct remote_jobs *remote_jobs);

void remote_jobs_send(struct remote_jobs *remote_jobs, struct task *task,
                      const struct limits *needs);

/* Ends the task's remote job, if there is one, as returned. Its machine is told to drop it. */
void remote_jobs_cancel(struct remote_jobs *remote_jobs, const struct task *task, bool even_held);

/* While its task is throttled, a result of several pieces stays with its machine. */
void remote_jobs_receive(struct remote_jobs *remote_jobs, const struct cluster_message *message);

/* `lease` is how many heartbeats a machine may be silent. */
void remote_jobs_heartbeat(struct remote_jobs *remote_jobs, unsigned lease);

/* For when the connection has come or gone, and messages may have been lost. */
void remote_jobs_interrupt(struct remote_jobs *remote_jobs);

/* Every remote job ends as returned. */
void remote_jobs_close(struct remote_jobs *remote_jobs);

#endif
