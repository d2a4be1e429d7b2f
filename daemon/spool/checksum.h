/* A file's digest, taken a slice at a time, and the text that a marker gives it in. */
#ifndef SPOOL_CHECKSUM_H
#define SPOOL_CHECKSUM_H

#include "base/problem.h"

#include <stddef.h>
#include <stdint.h>

#define CHECKSUM_SLICE ((uint64_t)4 << 20)

struct checksum;

/* For markers that end so, such as ".sha256"; NULL if they hold no digest. free() it. */
struct checksum *checksum_new(const char *ending);

/* Reads the next slice of a file of this size. Returns 0 or a negative errno. */
MUST_USE int checksum_continue(struct checksum *checksum, int fd, uint64_t size);

/* In lower-case hexadecimal; NULL until the whole file has been read. */
const char *checksum_digest(const struct checksum *checksum);

enum checksum_verdict { CHECKSUM_ABSENT, CHECKSUM_DIFFERS, CHECKSUM_MATCHES };

/* `text` is any bytes, with room for one more, and is changed. Of the lines of a list, only that of
 * `name` counts. */
enum checksum_verdict checksum_compare(char *text, size_t size, const char *name,
                                       const char *digest);

#endif
