/* An outcome carries its job's id as its time of modification, and that pairs it with its input.
 * These find an outcome by its id, and mend the times that a restore has rounded. */
#ifndef SPOOL_PAIRING_H
#define SPOOL_PAIRING_H

#include "spool/names.h"
#include "spool/spool.h"

/* Where the outcome that was published under `path`, from the spool's root, lies now: under its
 * set-aside name if that exists, or where the next step of its chain has filed it, and otherwise
 * under `path`. */
struct path pairing_locate(const struct spool *spool, const char *path, uint64_t id);

/* For the daemon, before it sets anything aside. Unless the spool has been through a copy that
 * keeps only whole seconds, as `tar` does, this is one stat. */
void pairing_restore(struct spool *spool);

#endif
