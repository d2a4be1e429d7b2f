/* Tells a client of each input that the daemon moves into one queue's done/ or failed/, so that it
 * need not read those folders. It is inotify, so it may be unavailable, lose events, or hear
 * nothing of a daemon that uses another mount. */
#ifndef SPOOL_FILINGS_H
#define SPOOL_FILINGS_H

#include "spool/browse.h"

/* Returns a descriptor, or a negative errno. Closing it takes the kernel some 15 ms. */
MUST_USE int filings_watch(const struct spool *spool, const char *queue);

/* Shows `visit` what has come since the last call. Never waits. Returns false if events have been
 * lost or a folder has gone: the watch is then of no more use. */
MUST_USE bool filings_read(int watch, const char *queue, browse_visit *visit, void *context);

#endif
