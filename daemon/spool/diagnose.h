/* Why the daemon cannot use a folder, in words that say how to mend it. */
#ifndef SPOOL_DIAGNOSE_H
#define SPOOL_DIAGNOSE_H

#include "spool/spool.h"

/* Examines a queue's folders for spool_user(), and changes nothing. The queue "" stands for the
 * areas themselves. What the daemon would make or mend is no fault, nor is what the caller cannot
 * see. Returns 0, or a negative errno with its problem: -EXDEV, ahead of any other, for a folder
 * that no rename can reach. */
MUST_USE int diagnose_queue(const struct spool *spool, const char *queue, struct problem *problem);

/* The same for one sub-folder in in/, given as for spool_folder(). Returns what is wrong with it,
 * for the caller to free; or NULL. */
char *diagnose_sub_folder(const struct spool *spool, const char *path);

#endif
