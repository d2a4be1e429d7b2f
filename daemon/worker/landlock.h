/* Which files a solver can open, make and remove.
 *
 * It uses the rights of Landlock's ABI 2 and no later ones, so that every kernel from Linux 5.19 on
 * confines a solver in the same way. The filter covers what later ABIs add. */
#ifndef WORKER_LANDLOCK_H
#define WORKER_LANDLOCK_H

#include "base/words.h"
#include "worker/scratch.h"

/* Makes a ruleset that allows reading the system's programs, libraries and data, the open file
 * `code` unless that is -1, and what is in `readable`, and writing in the scratch folders. It
 * allows nothing in `hidden`, or in another worker's scratch. On a kernel without Landlock it
 * succeeds, with a `ruleset` of -1. */
MUST_USE bool landlock_prepare(int *ruleset, int code, const struct words *readable,
                               const struct words *hidden, const struct scratch *scratch,
                               struct problem *problem);

/* A rule is for a file and not for its name, so it misses one that is put in its place. This number
 * changes when that may have happened. */
uint64_t landlock_version(const struct words *readable);

#endif
