/* Wherever the core puts a job, the job belongs there, in that turn and until that time. */
#ifndef DAEMON_PLACES_H
#define DAEMON_PLACES_H

#include "core/state.h"

/* For a new core. */
void places_reset(void);

/* How many jobs the core has freed. */
size_t places_freed(void);

/* The rules for waiting, by what the core knows of a job. */
bool places_needs_marker(const struct job *job);
bool places_may_resume(const struct job *job);

/* Whether it is with the disk or the inspection; and whether a cancel would move it on at once. */
bool places_is_in_flight(const struct job *job);
bool places_may_cancel(const struct job *job);

/* From the failure of a try to the next: 25 ms at first, then twice as long, and at most `rescan`.
 */
int64_t places_delay(unsigned failures);

/* After a turn of the loop. */
void places_check(const struct job *job);

#endif
