#include "cluster/limits.h"

#include <string.h>

#define BATCH_TIME 10000000 /* ns of solving in one batch */

/* The limits that a job can run into once it has started. */
static const char *const keys[VERDICT_COUNT] = {[VERDICT_TIMED_OUT] = "timeout",
                                                [VERDICT_NO_MEMORY] = "memory",
                                                [VERDICT_OUTPUT_TOO_LARGE] = "max_output"};

void machine_limits_lower(struct limits *limits, const struct limits *ceiling)
{
    for (const struct limit_row *row = limit_rows; row->key; row++)
        if (limits_get(limits, row) > limits_get(ceiling, row))
            limits_put(limits, row, limits_get(ceiling, row));
}

void machine_limits_raise(struct limits *limits, const struct limits *floor)
{
    for (const struct limit_row *row = limit_rows; row->key; row++)
        if (limits_get(limits, row) < limits_get(floor, row))
            limits_put(limits, row, limits_get(floor, row));
}

const struct limit_row *machine_limits_shortfall(const struct limits *limits,
                                                 const struct limits *needs)
{
    for (const struct limit_row *row = limit_rows; row->key; row++)
        if (limits_get(limits, row) < limits_get(needs, row))
            return row;
    return NULL;
}

bool machine_limits_outgrown(enum verdict verdict, const struct limits *applied,
                             const struct limits *granted, struct limits *needs)
{
    const struct limit_row *row = keys[verdict] ? limits_find(keys[verdict]) : NULL;
    if (!row || limits_get(applied, row) >= limits_get(granted, row))
        return false;
    limits_put(needs, row, limits_get(applied, row) + 1);
    return true;
}

enum verdict machine_limits_verdict(const struct limit_row *row)
{
    for (enum verdict verdict = 0; verdict < VERDICT_COUNT; verdict++)
        if (keys[verdict] && strcmp(keys[verdict], row->key) == 0)
            return verdict;
    return VERDICT_REFUSED;
}

size_t next_batch_size(size_t batch_size, uint64_t nanoseconds)
{
    uint64_t fitting = BATCH_TIME / (nanoseconds + 1);
    if (fitting > batch_size)
        return batch_size < CLUSTER_MAX_BATCH_SIZE ? batch_size + 1 : batch_size;
    return fitting > 0 ? (size_t)fitting : 1;
}
