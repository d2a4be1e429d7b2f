/* Looks inside the core: its counts must be those of its jobs, and its queues those of the
 * settings. */
#ifndef DAEMON_AUDIT_H
#define DAEMON_AUDIT_H

#include "core/core.h"

#define AUDIT_TINY_POSTPONED 2

/* For a new core. With `tiny` budgets, a few files reach them all. */
void audit_begin(struct core *core, bool tiny);

/* After a turn of the loop. */
void audit_core(void);

#endif
