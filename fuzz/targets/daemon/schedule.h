/* Who gets a worker, and for how many jobs, must be as docs/architecture.md says. */
#ifndef DAEMON_SCHEDULE_H
#define DAEMON_SCHEDULE_H

#include "core/state.h"

/* For a new core. */
void schedule_reset(void);

/* What a queue's jobs are taken to cost, once one more has taken this long. In ns. */
uint64_t schedule_estimate(uint64_t cost, uint64_t nanoseconds);

/* How many of its jobs the queue can solve in 64 ms, within its budget. */
size_t schedule_window(const struct queue *queue);

/* An executor is offered tasks; and it has taken none of those of this queue. */
void schedule_on_offer(const struct executor *executor, struct task *const *tasks, size_t count,
                       size_t batch_size);
void schedule_on_refusal(const struct task *first);

/* Around a turn of the loop. */
void schedule_before_turn(void);
void schedule_check(void);

#endif
