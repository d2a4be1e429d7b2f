#include "host/limits.h"

#include <string.h>

#define MEGA ((int64_t)1 << 20)
#define GIGA ((int64_t)1 << 30)
#define YEAR ((int64_t)365 * 24 * 3600 * 1000)
#define ROW(field, kind, ...)                                     \
    {                                                             \
#field, kind, offsetof(struct limits, field), __VA_ARGS__ \
    }

const struct limit_row limit_rows[] = {
    ROW(timeout, QUANTITY_DURATION, 1, YEAR, 60000),
    ROW(memory, QUANTITY_SIZE, MEGA, 4096 * GIGA, GIGA),
    ROW(max_input, QUANTITY_SIZE, 1, 1024 * GIGA, 256 * MEGA),
    ROW(max_output, QUANTITY_SIZE, 1, 1024 * GIGA, 256 * MEGA),
    ROW(jobs_per_worker, QUANTITY_COUNT, 1, 1000000000, 10000),
    {0},
};

int64_t limits_get(const struct limits *limits, const struct limit_row *row)
{
    int64_t value;
    memcpy(&value, (const char *)limits + row->offset, sizeof value);
    return value;
}

void limits_put(struct limits *limits, const struct limit_row *row, int64_t value)
{
    memcpy((char *)limits + row->offset, &value, sizeof value);
}

struct limits limits_default(void)
{
    struct limits limits = {0};
    for (const struct limit_row *row = limit_rows; row->key; row++)
        limits_put(&limits, row, row->default_value);
    return limits;
}

bool limits_share_worker(const struct limits *one, const struct limits *other)
{
    return one->memory == other->memory && one->max_input == other->max_input &&
           one->max_output == other->max_output && one->jobs_per_worker == other->jobs_per_worker;
}

const struct limit_row *limits_find(const char *key)
{
    for (const struct limit_row *row = limit_rows; row->key; row++)
        if (strcmp(row->key, key) == 0)
            return row;
    return NULL;
}

bool limits_set(struct limits *limits, const struct limit_row *row, const char *text,
                struct problem *problem)
{
    int64_t value;
    if (!quantity_parse(row->kind, text, row->min, row->max, &value, problem))
        return problem_prefix(problem, "%s", row->key);
    limits_put(limits, row, value);
    return true;
}
