/* What the daemon tells of its outcomes must be true: the metrics' totals and the recent errors. */
#ifndef DAEMON_REPORTS_H
#define DAEMON_REPORTS_H

#include "core/snapshot.h"

/* A daemon starts, and has found these jobs. */
void reports_begin(const struct delivery *left, size_t count);

/* The core is about to learn that a delivery is done. */
void reports_on_outcome(const struct delivery *delivery);

/* After a turn of the loop. */
void reports_check(const struct snapshot *snapshot);

#endif
