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

static int64_t *field(struct limits *limits, const struct limit_row *row)
{
    return (int64_t *)(void *)((char *)limits + row->offset);
}

struct limits limits_default(void)
{
    struct limits limits = {0};
    for (const struct limit_row *row = limit_rows; row->key; row++)
        *field(&limits, row) = row->default_value;
    return limits;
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
    return quantity_parse(row->kind, text, row->min, row->max, field(limits, row), problem) ||
           problem_prefix(problem, "%s", row->key);
}
