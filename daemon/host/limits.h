/* The limits of one job, which the settings and `spoolctl solve -o` know by the same keys. */
#ifndef HOST_LIMITS_H
#define HOST_LIMITS_H

#include "base/quantity.h"

#include <stddef.h>

#define LIMITS_STACK ((size_t)8 << 20) /* No setting changes it. */

struct limits {
    int64_t timeout;
    int64_t memory, max_input, max_output;
    int64_t jobs_per_worker;
};

struct limit_row {
    const char *key;
    enum quantity kind;
    size_t offset;
    int64_t min, max, default_value;
};

/* Ends with a row whose key is NULL. */
extern const struct limit_row limit_rows[];

struct limits limits_default(void);
const struct limit_row *limits_find(const char *key);

/* A worker takes a `timeout` with each job, and the other limits only as it starts. */
bool limits_share_worker(const struct limits *one, const struct limits *other);

int64_t limits_get(const struct limits *limits, const struct limit_row *row);
void limits_put(struct limits *limits, const struct limit_row *row, int64_t value);

/* Checks a value as a user wrote it, and puts it. */
MUST_USE bool limits_set(struct limits *limits, const struct limit_row *row, const char *text,
                         struct problem *problem);

#endif
