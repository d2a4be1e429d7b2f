/* The format `explain`: a report for people. */
#include "report.h"

#include "branches.h"

#include <inttypes.h>
#include <stdio.h>

/* A list under a heading, which is cut at EXPLAIN_LIST_MAX entries. */
struct list {
    struct printer *printer;
    uint64_t count;
};

static struct list list_open(struct printer *printer, const char *heading)
{
    printer_format(printer, "\n%s\n", heading);
    return (struct list){.printer = printer};
}

/* Counts an entry, and says whether to print it. */
static bool list_admits(struct list *list)
{
    return ++list->count <= EXPLAIN_LIST_MAX;
}

static void list_close(const struct list *list)
{
    if (list->count == 0)
        printer_text(list->printer, "  none\n");
    printer_end_list(list->printer, "  ", list->count);
}

static const char *plural(uint32_t count)
{
    return count == 1 ? "" : "s";
}

/* The width of a column, once it also holds `number`. */
static int widen(int width, int64_t number)
{
    int needed = snprintf(NULL, 0, "%" PRId64, number);
    return needed > width ? needed : width;
}

/* In a table the name comes last, where the width of its letters cannot upset a column. */
static void print_name(const struct field *field, uint32_t program, const char *before,
                       const char *after, struct printer *printer)
{
    if (field->programs[program].colon)
        printer_format(printer, "%s%s%s", before, field_name(field, program).text, after);
}

void report_summary(const struct report *report, struct printer *printer, const char *between)
{
    const struct field *field = report->field;
    const struct rules *rules = report->rules;
    printer_format(printer,
                   "%" PRIu32 " program%s, %" PRIu32 " distinct behaviour%s, %" PRIu32
                   " round%s a match%s",
                   field->count, plural(field->count), field->behaviour_count,
                   plural(field->behaviour_count), rules->rounds, plural(rules->rounds), between);
    printer_format(printer,
                   "Both trade: %+" PRId32 " each. Both cheat: %+" PRId32
                   " each. Otherwise the cheat gets %+" PRId32 " and the trader %+" PRId32 ".",
                   rules->payoff[TRADE][TRADE], rules->payoff[CHEAT][CHEAT],
                   rules->payoff[CHEAT][TRADE], rules->payoff[TRADE][CHEAT]);
}

static void print_ranking(const struct report *report, struct printer *printer)
{
    const struct standing *best = report->standings, *end = best + report->field->count;
    int width = widen(widen((int)strlen("total"), best->total), end[-1].total);
    struct list list = list_open(printer, "Ranking");
    printer_format(printer, "  rank  program  %*s  line%s\n", width, "total",
                   report->field->has_names ? "  name" : "");
    for (const struct standing *row = best; row < end; row++) {
        if (!list_admits(&list))
            continue;
        printer_format(printer, "  %4" PRIu32 "  %7" PRIu32 "  %*" PRId64 "  %4" PRIu64, row->rank,
                       row->program + 1, width, row->total, row->line);
        print_name(report->field, row->program, "  ", "", printer);
        printer_char(printer, '\n');
    }
    list_close(&list);
}

static void print_group(const struct field *field, uint32_t first, struct printer *printer)
{
    uint32_t size = field->behaviours[field->programs[first].behaviour].programs;
    for (uint32_t i = 0, program = first; i < size && i < EXPLAIN_LIST_MAX; i++) {
        printer_text(printer, i == 0 ? "  " : ", ");
        printer_number(printer, program + 1);
        print_name(field, program, " (", ")", printer);
        program = field->programs[program].next_alike;
    }
    printer_char(printer, '\n');
    printer_end_list(printer, "    ", size);
}

static void print_alike(const struct field *field, struct printer *printer)
{
    struct list list = list_open(printer, "Programs that behave alike");
    for (uint32_t i = 0; i < field->count; i++)
        if (field_leads_group(field, i) && list_admits(&list))
            print_group(field, i, printer);
    list_close(&list);
}

struct branch_list {
    struct list list;
    const struct field *field;
};

static void print_dead_branch(void *context, const struct dead_branch *branch)
{
    struct branch_list *branches = context;
    struct printer *printer = branches->list.printer;
    if (!list_admits(&branches->list))
        return;
    printer_format(printer, "  program %" PRIu32, branch->program + 1);
    print_name(branches->field, branch->program, " (", ")", printer);
    printer_format(printer, ", %s at line %" PRIu64 ", column %" PRIu64 ": %s\n", branch->keyword,
                   branch->line, branch->column,
                   branch->impossible ? "the conditions rule it out"
                                      : "the program's own moves never lead there");
}

static void print_dead_branches(const struct field *field, struct printer *printer)
{
    struct branch_list branches = {list_open(printer, "Branches that can never be taken"), field};
    branches_find_dead(field, print_dead_branch, &branches);
    list_close(&branches.list);
}

static void print_head_to_head(const struct report *report, struct printer *printer)
{
    uint32_t count = report->field->count;
    int width = widen(0, count);
    for (uint32_t me = 0; me < count; me++)
        for (uint32_t you = 0; you < count; you++)
            if (you != me)
                width = widen(width, report_match(report, me, you));

    printer_text(printer, "\nHead to head: what the row scores against the column\n    ");
    for (uint32_t you = 0; you < count; you++)
        printer_signed(printer, you + 1, 2 + width);
    printer_char(printer, '\n');
    for (uint32_t me = 0; me < count; me++) {
        printer_signed(printer, me + 1, 4);
        for (uint32_t you = 0; you < count; you++) {
            if (you == me)
                printer_format(printer, "%*s", 2 + width, ".");
            else
                printer_signed(printer, report_match(report, me, you), 2 + width);
        }
        print_name(report->field, me, "  ", "", printer);
        printer_char(printer, '\n');
    }
}

void report_explain(const struct report *report, struct printer *printer)
{
    const struct field *field = report->field;
    report_summary(report, printer, "\n");
    printer_char(printer, '\n');
    if (field->count == 0)
        return;
    print_ranking(report, printer);
    print_alike(field, printer);
    print_dead_branches(field, printer);
    if (field->count > 1 && field->count <= HEAD_TO_HEAD_SCREEN_MAX)
        print_head_to_head(report, printer);
}
