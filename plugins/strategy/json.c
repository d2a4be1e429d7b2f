/* The format `json`: everything in `explain`, with no list cut short. */
#include "report.h"

#include "branches.h"

#include <inttypes.h>

/* A member of the top object that is an array, with one element a line. */
struct array {
    struct printer *printer;
    bool filled;
};

static struct array array_open(struct printer *printer, const char *key)
{
    printer_format(printer, ",\n  \"%s\": [", key);
    return (struct array){.printer = printer};
}

static void array_next(struct array *array)
{
    printer_text(array->printer, array->filled ? ",\n    " : "\n    ");
    array->filled = true;
}

static void array_close(const struct array *array)
{
    printer_text(array->printer, array->filled ? "\n  ]" : "]");
}

void report_json_name(const struct field *field, uint32_t program, struct printer *printer)
{
    if (!field->programs[program].colon) {
        printer_text(printer, "null");
        return;
    }
    struct name name = field_name(field, program);
    printer_char(printer, '"');
    for (const char *at = name.text; *at; at++) {
        if (*at == '"' || *at == '\\')
            printer_char(printer, '\\');
        printer_char(printer, *at);
    }
    printer_char(printer, '"');
}

static void print_ranking(const struct report *report, struct printer *printer)
{
    struct array array = array_open(printer, "ranking");
    for (uint32_t i = 0; i < report->field->count; i++) {
        const struct standing *row = &report->standings[i];
        array_next(&array);
        printer_labelled(printer, "{\"rank\": ", row->rank);
        printer_labelled(printer, ", \"program\": ", row->program + 1);
        if (report->field->has_names) {
            printer_text(printer, ", \"name\": ");
            report_json_name(report->field, row->program, printer);
        }
        printer_labelled(printer, ", \"line\": ", row->line);
        /* A total can pass 2^53, where many JSON readers round a number. A string stays exact. */
        printer_text(printer, ", \"total\": \"");
        printer_signed(printer, row->total, 0);
        printer_text(printer, "\"}");
    }
    array_close(&array);
}

static void print_alike(const struct field *field, struct printer *printer)
{
    struct array array = array_open(printer, "alike");
    for (uint32_t first = 0; first < field->count; first++) {
        if (!field_leads_group(field, first))
            continue;
        array_next(&array);
        printer_char(printer, '[');
        printer_number(printer, first + 1);
        for (uint32_t i = field->programs[first].next_alike; i; i = field->programs[i].next_alike) {
            printer_text(printer, ", ");
            printer_number(printer, i + 1);
        }
        printer_char(printer, ']');
    }
    array_close(&array);
}

static void print_dead_branch(void *context, const struct dead_branch *branch)
{
    struct array *array = context;
    array_next(array);
    printer_labelled(array->printer, "{\"program\": ", branch->program + 1);
    printer_labelled(array->printer, ", \"line\": ", branch->line);
    printer_labelled(array->printer, ", \"column\": ", branch->column);
    printer_text(array->printer, ", \"branch\": \"");
    printer_text(array->printer, branch->keyword);
    printer_text(array->printer, "\", \"cause\": \"");
    printer_text(array->printer, branch->impossible ? "conditions\"}" : "own_moves\"}");
}

static void print_dead_branches(const struct field *field, struct printer *printer)
{
    struct array array = array_open(printer, "dead_branches");
    branches_find_dead(field, print_dead_branch, &array);
    array_close(&array);
}

static void print_head_to_head(const struct report *report, struct printer *printer)
{
    uint32_t count = report->field->count;
    struct array array = array_open(printer, "head_to_head");
    for (uint32_t me = 0; me < count; me++) {
        array_next(&array);
        for (uint32_t you = 0; you < count; you++) {
            printer_text(printer, you == 0 ? "[" : ", ");
            if (you == me)
                printer_text(printer, "null");
            else
                printer_signed(printer, report_match(report, me, you), 0);
        }
        printer_char(printer, ']');
    }
    array_close(&array);
}

void report_json(const struct report *report, struct printer *printer)
{
    const struct field *field = report->field;
    const struct rules *rules = report->rules;
    printer_format(
        printer,
        "{\n  \"programs\": %" PRIu32 ",\n  \"behaviours\": %" PRIu32 ",\n  \"rounds\": %" PRIu32
        ",\n  \"payoffs\": {\"reward\": %" PRId32 ", \"punishment\": %" PRId32
        ", \"temptation\": %" PRId32 ", \"sucker\": %" PRId32 "}",
        field->count, field->behaviour_count, rules->rounds, rules->payoff[TRADE][TRADE],
        rules->payoff[CHEAT][CHEAT], rules->payoff[CHEAT][TRADE], rules->payoff[TRADE][CHEAT]);
    print_ranking(report, printer);
    print_alike(field, printer);
    print_dead_branches(field, printer);
    if (field->count <= HEAD_TO_HEAD_MAX)
        print_head_to_head(report, printer);
    else
        printer_text(printer, ",\n  \"head_to_head\": null");
    printer_text(printer, "\n}\n");
}
