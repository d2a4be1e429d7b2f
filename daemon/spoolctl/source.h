/* The input of `spoolctl solve`: a file, or anything else that can be read. */
#ifndef SPOOLCTL_SOURCE_H
#define SPOOLCTL_SOURCE_H

#include "host/payload.h"

/* `path` is NULL for standard input. A stream is read until it ends or has more than `max_size`
 * bytes, which the caller finds in payload->size. Returns 0 or a negative errno. */
MUST_USE int source_load(struct payload *payload, const char *path, uint64_t max_size);

#endif
