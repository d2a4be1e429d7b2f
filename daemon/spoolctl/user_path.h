/* Paths from the command line. They may lead through the spool, where any member can put a link. */
#ifndef SPOOLCTL_USER_PATH_H
#define SPOOLCTL_USER_PATH_H

#include "spool/spool.h"

/* As open() would, except that a link that lies in the spool gives -ELOOP. It never waits for a
 * FIFO's writer. `spool` is NULL if there is none. Returns a descriptor or a negative errno. */
MUST_USE int user_path_open(const struct spool *spool, const char *path);

/* The same for a folder, which is made if need be, as by `mkdir -p`. */
MUST_USE int user_path_make_folder(const struct spool *spool, const char *path);

const char *user_path_explain(int error);

#endif
