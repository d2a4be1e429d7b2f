/* A file that waits can always say why; what it says is true; and it waits no longer than that. */
#ifndef DAEMON_WAITS_H
#define DAEMON_WAITS_H

#include "core/snapshot.h"
#include "ledger.h"

/* Something has happened to a name in a folder, whether or not the daemon will hear of it. */
void waits_on_event(const struct inode *folder, const char *name, enum file_event kind);

void waits_on_events_lost(void);

/* The daemon meets every file anew: it has started, or has had settings that left some alone. */
void waits_forget(void);

/* After any turn of the loop; and when only time can bring more. */
void waits_check(const struct snapshot *snapshot);
void waits_check_idle(const struct snapshot *snapshot);

/* The core says that a daemon with --once may exit. */
void waits_check_finished(const struct snapshot *snapshot);

#endif
