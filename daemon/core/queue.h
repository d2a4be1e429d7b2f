/* A queue's own business: its settings, its folders, where its jobs wait, and its counts. */
#ifndef CORE_QUEUE_H
#define CORE_QUEUE_H

#include "core/state.h"

/* NULL if the core has never had it. */
struct queue *queue_find(const struct core *core, const char *name);

/* A new one is draining, until it is configured. */
struct queue *queue_named(struct core *core, const char *name);

/* Where the files of in/ itself go that a solver has recognised. It has the settings of the
 * solver's own queue and shares its workers, but takes turns with it; and it has no folders. */
struct queue *queue_routed(struct core *core, const char *solver);

/* `config` is copied. NULL means that the queue is gone from the settings. */
void queue_configure(struct queue *queue, const struct queue_config *config);

/* Its place in core->queues. */
size_t queue_index(const struct queue *queue);

/* Once every queue's jobs have been freed. */
void queue_free(struct queue *queue);

/* Calls `visit` for each job whose home it is. That may free the job. */
void queue_each_job(struct queue *queue, void (*visit)(struct job *job));

/* The one place where a job's state or queue changes. Within a state, the least key is first. */
void queue_place(struct queue *queue, struct job *job, enum job_state state, int64_t key);
void queue_remove(struct job *job);

void queue_add_call(struct queue *queue, struct call *call);

/* The file's job; a new one if need be; or NULL, if its name is left alone. */
struct job *queue_admit(struct queue *queue, const char *name);

/* `make_folders` also makes those of its folders that are missing. */
void queue_want_scan(struct queue *queue, bool make_folders);

/* It has work that no job of its stands for. */
void queue_activate(struct queue *queue);

/* How long to wait after so many failed tries: briefly at first, and at most `rescan`. */
int64_t queue_delay(const struct queue *queue, unsigned tries);

/* What has failed one job would fail them all: its disk, its folders or its solver. So it claims
 * nothing for a while, and then only as many as it needs to try again. */
void queue_back_off(struct queue *queue);

/* Wakes the jobs whose time has come. */
void queue_wake(struct queue *queue);

/* When it next has something to do that no event will announce. */
int64_t queue_deadline(const struct queue *queue);

/* How many of the jobs whose home it is wait for a writer, the disk or a plugin. */
size_t queue_blocked(const struct queue *queue);

void queue_count_outcome(struct queue *queue, const struct attempt *attempt);

#endif
