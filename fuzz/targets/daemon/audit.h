/* Looks inside the core: its counts must be those of its jobs, its budgets must hold, and the
 * policy must be the one that docs/architecture.md gives. */
#ifndef DAEMON_AUDIT_H
#define DAEMON_AUDIT_H

#include "core/core.h"

#define AUDIT_TINY_POSTPONED 2

/* For a new core. With `tiny` budgets, a few files reach them all. */
void audit_begin(struct core *core, bool tiny);

/* After a turn of the loop. */
void audit_core(void);

/* The core hands out a batch; and a job, to a worker of this machine. */
void audit_batch(const struct batch *batch);
void audit_start(const struct task *task);

/* The disk is done with a scan; and a worker, with a task. */
void audit_on_scan(const struct scan *scan);
void audit_on_work(const struct task *task);

#endif
