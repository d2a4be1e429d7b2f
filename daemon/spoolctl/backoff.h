/* Waits for the daemon to do something, by looking again and again: soon at first, then seldom.
 * That works on every mount, and takes none of the user's few inotify instances. */
#ifndef SPOOLCTL_BACKOFF_H
#define SPOOLCTL_BACKOFF_H

#include <stdbool.h>
#include <stdint.h>

/* In ms: how long a command waits for a name to become free, or for a daemon to come back. */
#define BACKOFF_LIMIT 5000

/* Zero it first, and again whenever something has happened. */
struct backoff {
    uint64_t waited; /* µs */
};

/* Sleeps once, and returns for how many µs. */
uint64_t backoff_sleep(struct backoff *backoff);

bool backoff_is_spent(const struct backoff *backoff);

#endif
