/* The state of a spool, in the shape of `spoolctl status --json` (docs/operating.md).
 *
 * What is where comes from the folders, so it is right with or without a daemon. The snapshot adds
 * only what the daemon alone knows. */
#ifndef SPOOLCTL_OVERVIEW_H
#define SPOOLCTL_OVERVIEW_H

#include "spoolctl/client.h"

/* Each queue lists at most `limit` files of each state, and counts them all. done/ and failed/,
 * which may be huge, count as empty unless `with_finished` is set. A folder that cannot be read is
 * reported, and clears *complete. */
json_t *overview_take(const struct client *client, size_t limit, bool with_finished,
                      bool *complete);

#endif
