/* Who goes next, and how far ahead each queue may work. Every budget is one queue's own, so no
 * queue's trouble holds up another. */
#ifndef CORE_POLICY_H
#define CORE_POLICY_H

#include "core/state.h"

extern const struct budgets policy_budgets;

/* A job of the queue has taken this long in its solver. */
void policy_note_cost(struct queue *queue, uint64_t nanoseconds);

/* Its tasks have had a worker for this long. */
void policy_charge(struct queue *queue, uint64_t nanoseconds);

/* Lets what the queues have used fade. Call it whenever time has passed. */
void policy_tick(struct core *core);

/* Whether the queue may now take the first of its jobs in JOB_SETTLED, and in JOB_READY.
 * `refilling` says that it has just taken the one before. */
bool policy_may_inspect(const struct queue *queue);
bool policy_may_claim(const struct queue *queue, bool refilling);

/* Whether it starts no job because the next queue of its chain is full. */
bool policy_is_held_back(const struct queue *queue);

/* The queue whose claimed jobs the executor gets next, or NULL. */
struct queue *policy_next_to_run(const struct core *core, struct executor *executor);

/* The queue whose calls of `complete` get a worker next, or NULL. */
struct queue *policy_next_to_complete(const struct core *core);

/* How many more workers, here or elsewhere, the queue's key `workers` allows it. */
size_t policy_free_workers(const struct queue *queue);

/* How many of the queue's jobs one worker gets at a time. */
size_t policy_batch_size(const struct queue *queue);

/* Whether nothing of the queue will move before its plugin, its disk or a writer does. */
bool policy_is_blocked(const struct queue *queue);

#endif
