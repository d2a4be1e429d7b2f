/* Carries out what operators ask through spool/requests.h: pauses, cancels, and waits for a queue
 * to be still. */
#ifndef CORE_CONTROL_H
#define CORE_CONTROL_H

#include "core/state.h"

/* Adds a scan of the requests to the batch, if one is due; and takes it in afterwards. */
void control_begin_scan(struct core *core, struct request_scan *scan);
void control_end_scan(struct core *core, struct request_scan *scan);

/* Call it after all that has come back is taken in, and before anything is claimed or started. */
void control_apply(struct core *core);

/* Whether a scan is due or out, and has not been failing. */
bool control_is_busy(const struct core *core);

/* The earlier of `deadline` and the time of its next try. */
int64_t control_deadline(const struct core *core, int64_t deadline);

#endif
