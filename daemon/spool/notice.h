/* The files in which the daemon tells how it is doing. Each is replaced whole, by rename, and never
 * synced: it is soon written again, and nothing is lost with it. */
#ifndef SPOOL_NOTICE_H
#define SPOOL_NOTICE_H

#include "base/buffer.h"
#include "spool/spool.h"

enum notice { NOTICE_STATUS, NOTICE_METRICS };

/* The path from the root. */
const char *notice_path(enum notice notice);

/* These return 0 or a negative errno. After a failure the old file is as it was. */
MUST_USE int notice_write(const struct spool *spool, enum notice notice, const struct buffer *text);

/* To a path outside the spool, where everyone may read it. */
MUST_USE int notice_export(const char *path, const struct buffer *text);

/* Appends the file's contents, unless it is not a regular file of a sane size. */
MUST_USE int notice_read(const struct spool *spool, enum notice notice, struct buffer *text);

#endif
