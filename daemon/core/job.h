/* What can happen to a job. job.c has these in the order of its life. */
#ifndef CORE_JOB_H
#define CORE_JOB_H

#include "core/state.h"

/* The earliest job of this name, or NULL. */
struct job *job_first_named(const struct queue *home, const char *name);

/* The job of this name that is still in in/, or NULL. */
struct job *job_find(const struct queue *home, const char *name);

/* A file that has no job yet, and a job that an earlier daemon left. */
struct job *job_add(struct queue *home, const char *name);
void job_recover(struct queue *home, const struct delivery *left);

void job_event(struct job *job, enum file_event event);

/* What is known of its file may no longer be true. */
void job_recheck(struct job *job);

/* Its time has come, in JOB_SETTLING, JOB_BLOCKED or JOB_POSTPONED. */
void job_wake(struct job *job);

/* The settings have changed. This may end the job. */
void job_reconsider(struct job *job);

/* Takes a job from JOB_NEW, JOB_SETTLED or JOB_READY to the disk, and back. */
struct file_check job_begin_check(struct job *job);
void job_end_check(struct job *job, struct file_check *check);

/* An executor has taken the job, and has given back one of its calls: with an outcome, or not. */
void job_started(struct job *job);
void job_call_done(struct call *call);
void job_call_returned(struct call *call);

/* Asks its executor to give back a job in JOB_RUNNING. */
void job_recall(struct job *job, enum cancel_scope scope);

/* Takes a job from JOB_CLAIMED to JOB_READY, so that it holds no input and no settings. */
void job_put_back(struct job *job);

/* Takes the job as far towards the outcome `cancelled` as it can go now. Call it again whenever the
 * job has moved. One that has its outcome already keeps that. */
void job_cancel(struct job *job);

/* Whether its outcome is on disk. */
bool job_is_drafted(const struct job *job);

struct delivery *job_begin_commit(struct job *job);
void job_end_commit(struct delivery *delivery);

/* Whatever state it is in. */
void job_free(struct job *job);

#endif
