#include "standings.h"

#include "scanner/position.h"

#include <stdlib.h>

static int compare_standings(const void *left, const void *right)
{
    const struct standing *a = left, *b = right;
    if (a->total != b->total)
        return a->total > b->total ? -1 : 1;
    return (a->program > b->program) - (a->program < b->program);
}

struct standing *standings_make(const struct field *field)
{
    /* One spare, so that an empty field is not taken for a failure. */
    struct standing *standings = calloc(field->count + 1, sizeof *standings);
    if (!standings)
        return NULL;

    struct position position = position_start(field->text.at);
    for (uint32_t i = 0; i < field->count; i++) {
        position_advance(&position, field->programs[i].at);
        standings[i] =
            (struct standing){.total = field_total(field, i), .line = position.line, .program = i};
    }
    qsort(standings, field->count, sizeof *standings, compare_standings);
    for (uint32_t i = 0; i < field->count; i++) {
        bool tied = i > 0 && standings[i].total == standings[i - 1].total;
        standings[i].rank = tied ? standings[i - 1].rank : i + 1;
    }
    return standings;
}
