/* Each batch for the disk holds all that is due and that the budgets allow, and no more. The queues
 * take turns at what does not fit. */
#ifndef DAEMON_BATCHES_H
#define DAEMON_BATCHES_H

#include "core/state.h"

/* Whether the queue may claim its next job. `refilling` says that it has just claimed one. */
bool batches_may_claim(const struct queue *queue, bool refilling);

/* Whether its next queue is full; and whether that, or any other cause, keeps this job unclaimed
 * until somebody acts. */
bool batches_is_held_back(const struct queue *queue);
bool batches_refuses(const struct job *job);

/* Whether it may neither inspect nor claim. */
bool batches_is_held(const struct queue *queue);

/* A queue has its turn at the intake batch; a job is about to join a batch of checks; and a batch
 * is to go out. */
void batches_on_share(const struct queue *queue, const struct batch *batch);
void batches_on_check(const struct job *job);
void batches_on_submit(const struct batch *batch);

/* Around a turn of the loop. */
void batches_before_turn(void);
void batches_check(void);

#endif
