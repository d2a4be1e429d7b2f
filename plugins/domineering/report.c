#include "domineering/report.h"

#include "domineering/notation.h"

static const char *winner(const struct solution *solution)
{
    if (solution->wins[ALICE] == solution->wins[BOB])
        return solution->wins[ALICE] ? "First" : "Second";
    return solution->wins[ALICE] ? "Alice" : "Bob";
}

/* Prints the value and the temperature between the three texts. */
static void print_value(struct report *report, const struct values *values,
                        const struct solution *solution, const char *before, const char *between,
                        const char *after)
{
    if (!report->with_value)
        return;
    printer_text(&report->printer, before);
    notation_value(&report->printer, values, solution->value);
    printer_text(&report->printer, between);
    notation_number(&report->printer, solution->temperature);
    printer_text(&report->printer, after);
}

static void print_heading(struct report *report, const struct solution *solution)
{
    printer_text(&report->printer, "Case #");
    printer_number(&report->printer, report->cases);
    printer_text(&report->printer, ": ");
    printer_text(&report->printer, winner(solution));
}

static void explain_move(struct printer *printer, const struct solution *solution,
                         enum player player)
{
    struct move move = solution->moves[player];
    printer_text(printer, player == ALICE ? "  Alice, moving first, " : "  Bob, moving first, ");
    if (!solution->wins[player])
        printer_text(printer, "loses\n");
    else if (player == ALICE)
        printer_format(printer, "wins on board %u: column %u, rows %u and %u\n", move.board + 1,
                       move.column + 1, move.row + 1, move.row + 2);
    else
        printer_format(printer, "wins on board %u: row %u, columns %u and %u\n", move.board + 1,
                       move.row + 1, move.column + 1, move.column + 2);
}

static void json_move(struct printer *printer, const struct solution *solution, enum player player)
{
    struct move move = solution->moves[player];
    printer_text(printer, player == ALICE ? ", \"alice\": " : ", \"bob\": ");
    if (solution->wins[player])
        printer_format(printer, "{\"board\": %u, \"cells\": [[%u, %u], [%u, %u]]}", move.board + 1,
                       move.row + 1, move.column + 1, move.row + 1 + (player == ALICE),
                       move.column + 1 + (player == BOB));
    else
        printer_text(printer, "null");
}

static void json_case(struct report *report, const struct values *values,
                      const struct solution *solution)
{
    struct printer *printer = &report->printer;
    printer_text(printer, report->cases > 1 ? ",\n  {\"case\": " : "\n  {\"case\": ");
    printer_number(printer, report->cases);
    printer_format(printer, ", \"winner\": \"%s\"", winner(solution));
    json_move(printer, solution, ALICE);
    json_move(printer, solution, BOB);
    print_value(report, values, solution, ", \"value\": \"", "\", \"temperature\": \"", "\"");
    printer_char(printer, '}');
}

void report_open(struct report *report, struct spoold_output *output, enum format format,
                 bool with_value)
{
    *report = (struct report){.format = format, .with_value = with_value};
    printer_open(&report->printer, output);
    if (format == FORMAT_JSON)
        printer_text(&report->printer, "{\"cases\": [");
}

bool report_skips_case(struct report *report)
{
    bool full = report->format == FORMAT_EXPLAIN && report->cases >= EXPLAIN_LIST_MAX;
    report->cases += full;
    return full;
}

void report_case(struct report *report, const struct values *values,
                 const struct solution *solution)
{
    report->cases++;
    if (report->format == FORMAT_JSON) {
        json_case(report, values, solution);
    } else if (report->format == FORMAT_EXPLAIN) {
        print_heading(report, solution);
        printer_char(&report->printer, '\n');
        explain_move(&report->printer, solution, ALICE);
        explain_move(&report->printer, solution, BOB);
        print_value(report, values, solution, "  value: ", "\n  temperature: ", "\n");
    } else {
        print_heading(report, solution);
        print_value(report, values, solution, ", value ", ", temperature ", "");
        printer_char(&report->printer, '\n');
    }
}

void report_close(struct report *report)
{
    if (report->format == FORMAT_JSON)
        printer_text(&report->printer, "\n]}\n");
    if (report->format == FORMAT_EXPLAIN)
        printer_end_list(&report->printer, "", report->cases);
    printer_close(&report->printer);
}
