/* The files in which the daemon tells how it is doing. Each is replaced whole, by rename. Only the
 * list of solvers is synced: the others are soon written again, and nothing is lost with them. */
#ifndef SPOOL_STATUS_FILE_H
#define SPOOL_STATUS_FILE_H

#include "base/buffer.h"
#include "spool/spool.h"

enum status_file { STATUS_FILE_SNAPSHOT, STATUS_FILE_METRICS, STATUS_FILE_SOLVERS };

/* The path from the root. */
const char *status_file_path(enum status_file which);

/* These return 0 or a negative errno. After a failure the old file is as it was. */
MUST_USE int status_file_write(const struct spool *spool, enum status_file which,
                               const struct buffer *text);

/* To a path outside the spool, where everyone may read it. */
MUST_USE int status_file_export(const char *path, const struct buffer *text);

/* Appends the file's contents, unless it is not a regular file of a sane size. */
MUST_USE int status_file_read(const struct spool *spool, enum status_file which,
                              struct buffer *text);

#endif
