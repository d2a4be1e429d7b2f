/* The formats that say more than the totals. docs/strategy.md describes them. */
#ifndef STRATEGY_REPORT_H
#define STRATEGY_REPORT_H

#include "scanner/format.h"
#include "scanner/printer.h"
#include "standings.h"

enum { FORMAT_CSV = FORMAT_OWN, FORMAT_HTML };

/* How many programs a table of matches may have: in `explain`, and in `json` and `html`. */
enum { HEAD_TO_HEAD_SCREEN_MAX = 20, HEAD_TO_HEAD_MAX = 200 };

struct report {
    const struct rules *rules;
    const struct field *field;
    const struct standing *standings;
};

typedef void report_fn(const struct report *report, struct printer *printer);
report_fn report_explain, report_json, report_csv, report_html;

/* Two sentences, on the field and on the payoffs, with `between` between them. */
void report_summary(const struct report *report, struct printer *printer, const char *between);

/* A program's name as a JSON string or null. */
void report_json_name(const struct field *field, uint32_t program, struct printer *printer);

/* What every page of `html` starts with. */
extern const char report_html_head[];

/* What one program scored against another. */
static inline int64_t report_match(const struct report *report, uint32_t me, uint32_t you)
{
    const struct program *programs = report->field->programs;
    return match_score(report->rules, programs[me].table, programs[you].table);
}

#endif
