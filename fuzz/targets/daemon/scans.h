/* Each folder is scanned when it is due, and no sooner; and what a scan finds wrong is told. */
#ifndef DAEMON_SCANS_H
#define DAEMON_SCANS_H

#include "core/state.h"

/* For a new core. */
void scans_reset(void);

/* The core has just had new settings, an event about a folder, or cause to scan every queue. */
void scans_on_settings(void);
void scans_on_folder_event(const char *folder, const char *name, enum file_event event);
void scans_want_all(void);

/* One queue's folders are to be examined. */
void scans_want_examined(const struct queue *queue);

/* The core has taken in what came back, and is about to fill its batches. */
void scans_on_tick(void);

/* Whether a file of this name is a job of the queue. */
bool scans_would_take(const struct queue *queue, const char *name);

/* After a turn of the loop. */
void scans_check(void);

#endif
