/* What the core says of its jobs, in a snapshot, in its stats and for --once, is what it knows. */
#ifndef DAEMON_STATUS_H
#define DAEMON_STATUS_H

#include "core/snapshot.h"

/* After a turn of the loop. */
void status_check(const struct snapshot *snapshot);

/* In place of core_finish(). */
enum core_progress status_finish(void);

#endif
