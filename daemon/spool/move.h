/* Renames. None but the last replaces anything. All return 0 or a negative errno; a folder may be
 * given as a negative errno, which is then returned. */
#ifndef SPOOL_MOVE_H
#define SPOOL_MOVE_H

#include "spool/names.h"

#include <sys/types.h>

/* To a name that only the daemon writes. */
MUST_USE int move_file(int from_folder, const char *from, int to_folder, const char *to);

/* Into in/, where a producer may be about to take the same name. */
MUST_USE int move_into_inbox(int from_folder, const char *from, int to_folder, const char *to);

/* Frees NAME.out and NAME.err, by giving whatever has those names the id of the job that made it.
 * An outcome carries that id as its modification time. Unless `result` is NULL, it stands for
 * NAME.out; other jobs may then want that name too, so hold spool->mutex. */
MUST_USE int move_outcomes_aside(int out, const struct label *label, const char *result);

/* Gives the name new contents, whole, by way of NAME.new. After a failure the old file is as it
 * was. `sync` is for the bytes; the folder, which must be open, is the caller's to sync. */
MUST_USE int move_replace(int folder, const char *name, mode_t mode, bool sync, const void *data,
                          size_t size);

#endif
