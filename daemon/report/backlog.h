/* Describes the work that is not finished. Its time and size do not grow with the files in in/. */
#ifndef REPORT_BACKLOG_H
#define REPORT_BACKLOG_H

#include "report/value.h"
#include "scheduler/scheduler.h"

/* One object for each queue, in/ itself included, by name:
 *
 *     name
 *     waiting, running, blocked, oldest_seconds
 *     files        [{name, reason, cause?}]: those that wait for more than their turn
 *     all_files    whether that list is complete
 *     postponed    [{id, cause}]: jobs that the machine has failed */
json_t *backlog_describe(const struct scheduler *scheduler);

#endif
