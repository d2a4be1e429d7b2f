/* The formats that say more than the totals. docs/strategy.md describes both. */
#ifndef STRATEGY_REPORT_H
#define STRATEGY_REPORT_H

#include "scanner/printer.h"
#include "standings.h"

/* The largest field that gets a table of its matches. */
enum { HEAD_TO_HEAD_MAX = 20 };

struct report {
    const struct rules *rules;
    const struct field *field;
    const struct standing *standings;
};

void report_explain(const struct report *report, struct printer *printer);
void report_json(const struct report *report, struct printer *printer);

/* What one program scored against another. */
static inline int64_t report_match(const struct report *report, uint32_t me, uint32_t you)
{
    const struct program *programs = report->field->programs;
    return match_score(report->rules, programs[me].table, programs[you].table);
}

#endif
