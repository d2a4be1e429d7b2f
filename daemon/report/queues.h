/* The sections of the status file that come from the core's snapshot. */
#ifndef REPORT_QUEUES_H
#define REPORT_QUEUES_H

#include "core/snapshot.h"
#include "report/value.h"

/* Adds "errors", and "queues" with one object for each, in/ itself included, by name:
 *
 *     name, max_input, waiting, running, blocked, oldest_seconds, outcomes, durations
 *     problem      {cause}, if its solver is not loaded
 *     files        [{name, reason, cause?, until?}]: those that wait for more than their turn
 *     all_files    whether that list is complete
 *     postponed    [{id, cause?}]: claimed jobs that wait
 *
 * Queues that are gone from the settings and still have jobs are in "draining". */
void queues_describe(json_t *to, const struct snapshot *snapshot);

#endif
