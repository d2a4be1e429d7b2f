/* What the daemon tells of itself must be true: the metrics' totals, the recent errors and the log.
 */
#ifndef DAEMON_REPORTS_H
#define DAEMON_REPORTS_H

#include "core/snapshot.h"

/* A daemon starts, and has found these jobs. */
void reports_begin(const struct delivery *left, size_t count);

/* A delivery is about to be given back to the core. */
void reports_on_delivery(const struct delivery *delivery);

/* Somebody but the daemon has done something, so the log may have cause to repeat itself. */
void reports_on_deed(void);

/* Whether a warning or an error of this daemon has had this text in it. */
bool reports_have_warned(const char *text);

/* Whether it has logged a line of less weight whose format starts so. */
bool reports_have_noted(const char *start);

/* After a turn of the loop. */
void reports_check(const struct snapshot *snapshot);

#endif
