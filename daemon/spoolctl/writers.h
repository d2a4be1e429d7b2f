/* Whether a file that `submit` is to copy is still being written. */
#ifndef SPOOLCTL_WRITERS_H
#define SPOOLCTL_WRITERS_H

#include "spool/readiness.h"

#include <sys/stat.h>

/* In s: how long a file must have been unchanged if no lease can tell of its writers. Downloaders
 * and scanners pause for up to 10 s. */
#define WRITERS_PAUSE 15

/* Unknown for another user's file, without CAP_LEASE, and on a network mount. */
enum writers writers_ask(int file);

/* Whether it has a writer, or has been written to since `before` was its status. */
bool writers_seen(int file, const struct stat *before);

/* For how many more seconds the file must stay as it is: from 0 to WRITERS_PAUSE. */
unsigned writers_pause_left(const struct stat *status);

#endif
