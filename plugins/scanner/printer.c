#include "scanner/printer.h"

#include "scanner/format.h"

#include <endian.h>
#include <inttypes.h>

#define EIGHT_DIGITS 100000000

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

/* The eight digits of a number below 10^8, one a byte, the first in the lowest. Each step halves
 * every lane of the word at once, dividing by multiplication. */
static uint64_t spread_digits(uint32_t number)
{
    uint64_t fours = number / 10000 | (uint64_t)(number % 10000) << 32;
    uint64_t hundreds = fours * 10486 >> 20 & 0x0000007f0000007f;
    uint64_t twos = hundreds | (fours - hundreds * 100) << 16;
    uint64_t tens = twos * 103 >> 10 & 0x000f000f000f000f;
    return tens | (twos - tens * 10) << 8;
}

static void print_digits(struct printer *printer, uint64_t digits, unsigned skipped)
{
    uint64_t text = htole64((digits | 0x3030303030303030) >> 8 * skipped);
    memcpy(printer_room(printer, sizeof text), &text, sizeof text);
    printer->at += sizeof text - skipped;
}

void printer_number(struct printer *printer, uint64_t number)
{
    if (number >= EIGHT_DIGITS) {
        printer_number(printer, number / EIGHT_DIGITS);
        print_digits(printer, spread_digits((uint32_t)(number % EIGHT_DIGITS)), 0);
        return;
    }
    uint64_t digits = spread_digits((uint32_t)number), last = (uint64_t)1 << 56;
    print_digits(printer, digits, (unsigned)__builtin_ctzll(digits | last) / 8);
}

void printer_signed(struct printer *printer, int64_t number, int width)
{
    uint64_t magnitude = number < 0 ? -(uint64_t)number : (uint64_t)number;
    int padding = width - 1 - (number < 0);
    for (uint64_t rest = magnitude; rest >= 10 && padding > 0; rest /= 10)
        padding--;
    for (; padding > 0; padding--)
        printer_char(printer, ' ');
    if (number < 0)
        printer_char(printer, '-');
    printer_number(printer, magnitude);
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
