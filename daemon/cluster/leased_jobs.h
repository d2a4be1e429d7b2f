/* The jobs that a joined machine has taken: its half of the talk in message.h.
 *
 * A leased job fetches its input, runs in the pool, and offers its outcome until the daemon has
 * it. It is given up, even in mid-run, once the daemon no longer wants it or is gone. */
#ifndef CLUSTER_LEASED_JOBS_H
#define CLUSTER_LEASED_JOBS_H

#include "cluster/broker.h"
#include "pool/pool.h"

/* The load of a job that has a worker to itself. One of a batch of n weighs 1/n of this. */
#define LEASED_JOB_WHOLE ((size_t)1 << 12)

struct leased_jobs;

struct leased_jobs_events {
    /* A job of this config has run, or the machine has failed to run it. */
    void (*ran)(void *owner, const struct solver_config *config, const struct outcome *outcome);
    /* The load has fallen. */
    void (*lightened)(void *owner);
};

struct leased_jobs *leased_jobs_open(struct broker *broker, struct pool *pool,
                                     const struct leased_jobs_events *events, void *owner);

size_t leased_jobs_load(const struct leased_jobs *leased_jobs);

/* `message` is a job request, which is one of a batch of so many. */
void leased_jobs_accept(struct leased_jobs *leased_jobs, const struct cluster_message *message,
                        struct solver_config *config, size_t batch_size);
void leased_jobs_receive(struct leased_jobs *leased_jobs, const struct cluster_message *message);
void leased_jobs_bounce(struct leased_jobs *leased_jobs, uint64_t job);

/* `lease` is how many heartbeats a daemon may be silent. */
void leased_jobs_heartbeat(struct leased_jobs *leased_jobs, unsigned lease);

/* For when the connection is back, and messages may have been lost. */
void leased_jobs_resume(struct leased_jobs *leased_jobs);

/* Gives every job back. The pool must have been stopped. */
void leased_jobs_close(struct leased_jobs *leased_jobs);

#endif
