/* The format `html`: one page, with no script and nothing to fetch, that holds the ranking and the
 * head-to-head scores as a heat map. */
#include "report.h"

#include <inttypes.h>

/* Classes h0 to h8 run from orange to blue, which the colour-blind tell apart too. */
enum { HOTTEST = 8 };

const char report_html_head[] =
    "<!DOCTYPE html>\n"
    "<html lang=\"en\">\n"
    "<head>\n"
    "<meta charset=\"utf-8\">\n"
    "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src "
    "'unsafe-inline'\">\n"
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
    "<title>Tournament</title>\n"
    "<style>\n"
    "body { margin: 2em; font-family: system-ui, sans-serif; color: #111; background: #fff }\n"
    "table { border-collapse: collapse; font-variant-numeric: tabular-nums }\n"
    "th, td { padding: .25em .6em; text-align: right; white-space: nowrap }\n"
    "bdi { display: inline-block; max-inline-size: 14em; overflow: hidden;\n"
    "  text-overflow: ellipsis; vertical-align: bottom }\n"
    "#ranking tr { border-bottom: 1px solid #ddd }\n"
    "#ranking tr > :nth-child(3) { text-align: left }\n"
    "#ranking bdi { max-inline-size: 40em; white-space: normal; overflow-wrap: anywhere }\n"
    "#matches { font-size: .85em; print-color-adjust: exact }\n"
    "#matches td { border: 1px solid #fff; text-align: center }\n"
    "#matches th { position: sticky; left: 0; font-weight: normal; background: #fff }\n"
    "#matches thead th { top: 0; z-index: 1; vertical-align: bottom; text-align: center }\n"
    "#matches thead bdi { writing-mode: vertical-rl; text-align: start }\n"
    "span { padding: .2em .6em }\n"
    ".h0 { background: #e8833a } .h1 { background: #f0a268 } .h2 { background: #f7c199 }\n"
    ".h3 { background: #fae0cb } .h4 { background: #f0f0f0 } .h5 { background: #d3e3f2 }\n"
    ".h6 { background: #aecdea } .h7 { background: #86b5df } .h8 { background: #5c9cd4 }\n"
    "</style>\n"
    "</head>\n"
    "<body>\n"
    "<h1>Tournament</h1>\n";

struct scale {
    int64_t lowest, highest;
};

/* <bdi> keeps a name in a right-to-left script from turning its neighbours round. */
static void print_name(const struct field *field, uint32_t program, struct printer *printer)
{
    struct name name = field_name(field, program);
    printer_text(printer, "<bdi>");
    if (!name.text[0])
        printer_labelled(printer, "Program ", program + 1);
    for (const char *at = name.text; *at; at++) {
        const char *entity = *at == '&'   ? "&amp;"
                             : *at == '<' ? "&lt;"
                             : *at == '>' ? "&gt;"
                             : *at == '"' ? "&quot;"
                                          : NULL;
        if (entity)
            printer_text(printer, entity);
        else
            printer_char(printer, *at);
    }
    printer_text(printer, "</bdi>");
}

static void print_ranking(const struct report *report, struct printer *printer)
{
    printer_text(printer, "<h2>Ranking</h2>\n<table id=\"ranking\">\n<thead><tr><th>Rank</th>"
                          "<th>Program</th><th>Name</th><th>Total</th></tr></thead>\n");
    for (uint32_t i = 0; i < report->field->count; i++) {
        const struct standing *row = &report->standings[i];
        printer_labelled(printer, "<tr><td>", row->rank);
        printer_labelled(printer, "</td><td>", row->program + 1);
        printer_text(printer, "</td><td>");
        print_name(report->field, row->program, printer);
        printer_text(printer, "</td><td>");
        printer_signed(printer, row->total, 0);
        printer_text(printer, "</td></tr>\n");
    }
    printer_text(printer, "</table>\n");
}

/* Both count places in the ranking. */
static int64_t score_at(const struct report *report, uint32_t row, uint32_t column)
{
    return report_match(report, report->standings[row].program, report->standings[column].program);
}

static struct scale find_scale(const struct report *report, uint32_t count)
{
    struct scale scale = {INT64_MAX, INT64_MIN};
    for (uint32_t row = 0; row < count; row++) {
        for (uint32_t column = 0; column < count; column++) {
            if (row == column)
                continue;
            int64_t score = score_at(report, row, column);
            scale.lowest = score < scale.lowest ? score : scale.lowest;
            scale.highest = score > scale.highest ? score : scale.highest;
        }
    }
    return scale;
}

static void print_score(struct printer *printer, const char *tag, struct scale scale, int64_t score)
{
    int64_t span = scale.highest - scale.lowest;
    int64_t heat = span ? ((score - scale.lowest) * HOTTEST + span / 2) / span : HOTTEST / 2;
    printer_format(printer, "<%s class=\"h%" PRId64 "\">%" PRId64 "</%s>", tag, heat, score, tag);
}

static void print_heading(const struct report *report, uint32_t place, const char *scope,
                          struct printer *printer)
{
    printer_format(printer, "<th scope=\"%s\">", scope);
    print_name(report->field, report->standings[place].program, printer);
    printer_text(printer, "</th>");
}

static void print_heat_map(const struct report *report, uint32_t count, struct printer *printer)
{
    struct scale scale = find_scale(report, count);
    printer_text(printer,
                 "<h2>Head to head</h2>\n<p>What the row scores against the column, from ");
    print_score(printer, "span", scale, scale.lowest);
    printer_text(printer, " to ");
    print_score(printer, "span", scale, scale.highest);
    if (count < report->field->count)
        printer_format(printer, ", among the first %" PRIu32 " of the ranking", count);
    printer_text(printer, ".</p>\n<table id=\"matches\">\n<thead><tr><td></td>");
    for (uint32_t column = 0; column < count; column++)
        print_heading(report, column, "col", printer);
    printer_text(printer, "</tr></thead>\n");

    for (uint32_t row = 0; row < count; row++) {
        printer_text(printer, "<tr>");
        print_heading(report, row, "row", printer);
        for (uint32_t column = 0; column < count; column++) {
            if (row == column)
                printer_text(printer, "<td></td>");
            else
                print_score(printer, "td", scale, score_at(report, row, column));
        }
        printer_text(printer, "</tr>\n");
    }
    printer_text(printer, "</table>\n");
}

void report_html(const struct report *report, struct printer *printer)
{
    uint32_t count = report->field->count;
    printer_format(printer, "%s<p>", report_html_head);
    report_summary(report, printer, ".<br>\n");
    printer_text(printer, "</p>\n");
    print_ranking(report, printer);
    if (count > 1)
        print_heat_map(report, count < HEAD_TO_HEAD_MAX ? count : HEAD_TO_HEAD_MAX, printer);
    printer_text(printer, "</body>\n</html>\n");
}
