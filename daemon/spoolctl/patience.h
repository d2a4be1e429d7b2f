/* Waits for the daemon to do something, by looking again and again: soon at first, then seldom.
 * That works on every mount, and takes none of the user's few inotify instances. */
#ifndef SPOOLCTL_PATIENCE_H
#define SPOOLCTL_PATIENCE_H

#include <stdbool.h>
#include <stdint.h>

/* In ms: how long a command waits for a name to become free, or for a daemon to come back. */
#define PATIENCE_LIMIT 5000

/* Zero it first, and again whenever something has happened. */
struct patience {
    uint64_t waited; /* µs */
};

/* Sleeps once, and returns for how many µs. */
uint64_t patience_sleep(struct patience *patience);

bool patience_is_spent(const struct patience *patience);

#endif
