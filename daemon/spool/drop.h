/* Puts files into one folder of in/, for a client. Nothing is ever replaced, and each file is
 * marked, so that it need not settle.
 *
 *     copy      into a hidden folder of the client's own, in in/
 *       sync    the copies
 *     place     rename each into in/
 *       sync    in/
 *
 * The copies are made in a folder, since the daemon leaves that alone whatever `ignore` says.
 * Functions that return an int give 0 or a negative errno. */
#ifndef SPOOL_DROP_H
#define SPOOL_DROP_H

#include "spool/names.h"
#include "spool/spool.h"
#include "spool/stamp.h"

struct drop;

/* For `count` files, numbered from 0. A long copy ends with -EINTR once `interrupted` says so. */
MUST_USE int drop_open(struct drop **drop, const struct spool *spool, const char *queue,
                       size_t count, bool (*interrupted)(void));

/* The copy gets a group and a mode that let the daemon read it. */
MUST_USE int drop_copy(struct drop *drop, size_t number, int source, struct stamp *stamp);
MUST_USE int drop_sync_copies(struct drop *drop);

/* -EEXIST if a file of that name waits, and -EISDIR if a folder has it. */
MUST_USE int drop_place(struct drop *drop, size_t number, const char *name);

/* Removes the copies that were not placed, and makes the others durable. */
MUST_USE int drop_close(struct drop *drop);

/* Moves an input from failed/ back into in/, with its marker if the queue has this ending for
 * one. It fails as drop_place() does. `folder` is as for spool_folder(). */
MUST_USE int drop_again(struct spool *spool, const struct label *label, const char *marker);
MUST_USE int drop_sync_again(const struct spool *spool, const char *folder);

#endif
