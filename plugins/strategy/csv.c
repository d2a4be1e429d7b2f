/* The format `csv`: the ranking, for a spreadsheet. */
#include "report.h"

#include "scanner/csv.h"

void report_csv(const struct report *report, struct printer *printer)
{
    printer_text(printer, "rank,program,name,total\n");
    for (uint32_t i = 0; i < report->field->count; i++) {
        const struct standing *row = &report->standings[i];
        printer_number(printer, row->rank);
        printer_labelled(printer, ",", row->program + 1);
        printer_char(printer, ',');
        char cell[CSV_CELL_SIZE(sizeof(struct name))];
        csv_cell(cell, field_name(report->field, row->program).text);
        for (const char *at = cell; *at; at++) /* It may be too long for printer_text(). */
            printer_char(printer, *at);
        printer_char(printer, ',');
        printer_signed(printer, row->total, 0);
        printer_char(printer, '\n');
    }
}
