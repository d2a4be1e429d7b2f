#include "scanner/printer.h"

#include "scanner/format.h"

#include <inttypes.h>

void printer_open(struct printer *printer, struct spoold_output *output)
{
    char *room = spoold_reserve(output, SPOOLD_RESERVE_MAX);
    printer->output = output;
    printer->start = printer->at = room ? room : printer->waste;
    printer->end = printer->start + (room ? SPOOLD_RESERVE_MAX : sizeof printer->waste);
}

void printer_close(struct printer *printer)
{
    if (!printer_failed(printer))
        spoold_commit(printer->output, (size_t)(printer->at - printer->start));
}

void printer_flush(struct printer *printer)
{
    printer_close(printer);
    printer_open(printer, printer->output);
}

void printer_signed(struct printer *printer, int64_t number, int width)
{
    uint64_t magnitude = number < 0 ? -(uint64_t)number : (uint64_t)number;
    int padding = width - 1 - (number < 0);
    for (uint64_t rest = magnitude; padding > 0 && rest >= 10; rest /= 10)
        padding--;
    for (; padding > 0; padding--)
        printer_char(printer, ' ');

    /* The sign is written and perhaps overwritten: a branch here would be unpredictable. */
    char *at = printer_room(printer, 1 + DECIMAL_ROOM);
    *at = '-';
    printer->at = decimal_write(at + (number < 0), magnitude);
}

void printer_format(struct printer *printer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    printer_close(printer);
    printer->output->format(printer->output, format, arguments);
    printer_open(printer, printer->output);
    va_end(arguments);
}

void printer_end_list(struct printer *printer, const char *indent, uint64_t total)
{
    if (total > EXPLAIN_LIST_MAX)
        printer_format(printer, "%s... and %" PRIu64 " more (%" PRIu64 " in all)\n", indent,
                       total - EXPLAIN_LIST_MAX, total);
}
