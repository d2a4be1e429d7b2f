/* When each queue last solved a job, across restarts. It costs a job nothing: the times are kept in
 * the snapshot's file, and done/ is read only where that file may be behind. */
#ifndef REPORT_SUCCESSES_H
#define REPORT_SUCCESSES_H

#include "report/value.h"
#include "spool/spool.h"

/* Gives each of the snapshot's queues a "last_success", in seconds since 1970, or 0 if it has had
 * none. `earlier` is this daemon's snapshot before it, or NULL. Only a queue that is not in that
 * one makes it read the disk. */
void successes_describe(json_t *snapshot, const json_t *earlier, const struct spool *spool,
                        int64_t now);

#endif
