#include "cluster/limits.h"

#define BATCH_TIME 10000000 /* ns of solving in one batch */

/* The limits that a job can run into once it has started. */
static const char *const keys[VERDICT_COUNT] = {[VERDICT_TIMED_OUT] = "timeout",
                                                [VERDICT_NO_MEMORY] = "memory",
                                                [VERDICT_OUTPUT_TOO_LARGE] = "max_output"};

struct limits limits_combine(struct limits one, const struct limits *other, bool higher)
{
    for (const struct limit_row *row = limit_rows; row->key; row++)
        if ((limits_get(other, row) > limits_get(&one, row)) == higher)
            limits_put(&one, row, limits_get(other, row));
    return one;
}

const struct limit_row *limits_shortfall(const struct limits *limits, const struct limits *needs)
{
    for (const struct limit_row *row = limit_rows; row->key; row++)
        if (limits_get(limits, row) < limits_get(needs, row))
            return row;
    return NULL;
}

bool limits_outgrown(enum verdict verdict, const struct limits *applied,
                     const struct limits *granted, struct limits *needs)
{
    const struct limit_row *row = keys[verdict] ? limits_find(keys[verdict]) : NULL;
    if (!row || limits_get(applied, row) >= limits_get(granted, row))
        return false;
    limits_put(needs, row, limits_get(applied, row) + 1);
    return true;
}

size_t next_batch_size(size_t batch_size, uint64_t nanoseconds)
{
    uint64_t fitting = BATCH_TIME / (nanoseconds + 1);
    if (fitting > batch_size)
        return batch_size < CLUSTER_MAX_BATCH_SIZE ? batch_size + 1 : batch_size;
    return fitting > 0 ? (size_t)fitting : 1;
}
