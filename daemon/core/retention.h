/* When each queue with a `keep` looks for what is old. spool/expiry.h does the work. */
#ifndef CORE_RETENTION_H
#define CORE_RETENTION_H

#include "core/state.h"

/* Its `keep` may have changed: a pass that is under way is given up. */
void retention_restart(struct queue *queue);

/* The next step that is due, or NULL. One at a time is out. */
struct expiry *retention_begin_step(struct core *core);
void retention_end_step(struct expiry *expiry);

/* Whether a step of this queue's is out. */
bool retention_is_at_work(const struct queue *queue);

#endif
