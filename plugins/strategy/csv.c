/* The format `csv`: the ranking, for a spreadsheet. */
#include "report.h"

#include "scanner/csv.h"

#include <inttypes.h>

void report_csv(const struct report *report, struct printer *printer)
{
    printer_text(printer, "rank,program,name,total\n");
    for (uint32_t i = 0; i < report->field->count; i++) {
        const struct standing *row = &report->standings[i];
        char cell[CSV_CELL_SIZE(sizeof(struct name))];
        printer_format(printer, "%" PRIu32 ",%" PRIu32 ",%s,%" PRId64 "\n", row->rank,
                       row->program + 1,
                       csv_cell(cell, field_name(report->field, row->program).text), row->total);
    }
}
