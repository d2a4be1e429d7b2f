/* The jobs that a joined machine has taken: its half of the talk in letter.h.
 *
 * An assignment fetches its input, runs in the pool, and offers its outcome until the daemon has
 * it. It is given up, even in mid-run, once the daemon no longer wants it or is gone. */
#ifndef CLUSTER_ASSIGNMENTS_H
#define CLUSTER_ASSIGNMENTS_H

#include "cluster/broker.h"
#include "pool/pool.h"

/* The load of a job that has a worker to itself. One of a helping of n weighs 1/n of this. */
#define ASSIGNMENT_WHOLE ((size_t)1 << 12)

struct assignments;

struct assignments_events {
    /* A job of this recipe has run, or the machine has failed to run it. */
    void (*ran)(void *owner, const struct recipe *recipe, const struct outcome *outcome);
    /* The load has fallen. */
    void (*lightened)(void *owner);
};

struct assignments *assignments_open(struct broker *broker, struct pool *pool,
                                     const struct assignments_events *events, void *owner);

size_t assignments_load(const struct assignments *assignments);

/* `letter` is a ticket, which is one of a helping of so many. */
void assignments_accept(struct assignments *assignments, const struct letter *letter,
                        struct recipe *recipe, size_t helping);
void assignments_receive(struct assignments *assignments, const struct letter *letter);
void assignments_bounce(struct assignments *assignments, uint64_t job);

/* `lease` is how many beats a daemon may be silent. */
void assignments_beat(struct assignments *assignments, unsigned lease);

/* For when the connection is back, and letters may have been lost. */
void assignments_resume(struct assignments *assignments);

/* Gives every job back. The pool must have been stopped. */
void assignments_close(struct assignments *assignments);

#endif
