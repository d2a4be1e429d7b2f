/* How names and bytes are made durable, which depends on the file system. Every sync of a folder
 * goes through here; docs/guarantees.md gives the argument. */
#ifndef SPOOL_SYNC_H
#define SPOOL_SYNC_H

#include "base/problem.h"

#include <stddef.h>

enum sync_method {
    /* Changes to names reach the disk in order, so an fsync also covers all the earlier ones. */
    SYNC_ORDERED,
    /* Only syncfs: an fsync could store the new name of a file and not the removal of the old. */
    SYNC_WHOLE,
    /* Nothing is known: syncfs, and an fsync of each file and of both folders of each rename. */
    SYNC_CAUTIOUS,
};

/* By the f_type of statfs. */
enum sync_method sync_method_for(long file_system);

/* Whether `count` new files should now share one sync_file_system(), instead of an fsync of each.
 */
bool sync_is_shared(enum sync_method method, size_t count);

/* Starts the disk on a file's bytes, so that the fsyncs of several files share their wait and one
 * commit of the journal. Only a descriptor that stays open is sure to hear if the writing fails,
 * so this goes a window at a time. */
void sync_start(int file);

/* How many of `count` jobs may keep their files open for that: at least one. */
#define SYNC_MAX_WINDOW 32
size_t sync_window(size_t count);

/* These return 0 or a negative errno. A folder may be given as one, which is then returned. */
MUST_USE int sync_and_close(int *file);
MUST_USE int sync_folder(enum sync_method method, int folder);
MUST_USE int sync_file_system(int folder);

#endif
