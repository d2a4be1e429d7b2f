/* Prints a result straight into the room that the host lends, without a call for each piece.
 *
 * Nothing here fails: once the output has, what is printed is dropped. Between printer_open() and
 * printer_close(), do not copy the struct, and make no other call on the output, except to fail the
 * job; the printer then needs no closing.
 */
#ifndef SCANNER_PRINTER_H
#define SCANNER_PRINTER_H

#include "scanner/decimal.h"

#include <spoold/plugin.h>

#include <string.h>

#define PRINTER_ROOM_MAX 256

struct printer {
    struct spoold_output *output;
    char *start, *at, *end;
    char waste[PRINTER_ROOM_MAX]; /* The room once the output has failed. */
};

void printer_open(struct printer *printer, struct spoold_output *output);
void printer_close(struct printer *printer);

/* Hands over what has been printed, and borrows new room. */
void printer_flush(struct printer *printer);

/* For a long loop to give up early. */
static inline bool printer_failed(const struct printer *printer)
{
    return printer->start == printer->waste;
}

/* Room for `size` bytes, at most PRINTER_ROOM_MAX. Write there, then advance printer->at. */
static inline char *printer_room(struct printer *printer, size_t size)
{
    if ((size_t)(printer->end - printer->at) < size)
        printer_flush(printer);
    return printer->at;
}

static inline void printer_char(struct printer *printer, char byte)
{
    *printer_room(printer, 1) = byte;
    printer->at++;
}

/* At most PRINTER_ROOM_MAX bytes. printer_format() takes any amount. */
static inline void printer_bytes(struct printer *printer, const char *bytes, size_t size)
{
    memcpy(printer_room(printer, size), bytes, size);
    printer->at += size;
}

static inline void printer_text(struct printer *printer, const char *text)
{
    printer_bytes(printer, text, strlen(text));
}

static inline void printer_number(struct printer *printer, uint64_t number)
{
    printer->at = decimal_write(printer_room(printer, DECIMAL_ROOM), number);
}

/* A short text and then a number, quicker than one after the other. */
static inline void printer_labelled(struct printer *printer, const char *text, uint64_t number)
{
    size_t size = strlen(text);
    char *at = printer_room(printer, size + DECIMAL_ROOM);
    printer->at = decimal_write(mempcpy(at, text, size), number);
}

/* Like "%*d". A width of 0 adds no padding. */
void printer_signed(struct printer *printer, int64_t number, int width);

__attribute__((format(printf, 2, 3))) void printer_format(struct printer *printer,
                                                          const char *format, ...);

/* Ends a list in `explain` that has `total` entries: if it was cut at EXPLAIN_LIST_MAX, prints
 * "<indent>... and 5 more (1005 in all)" on a line. */
void printer_end_list(struct printer *printer, const char *indent, uint64_t total);

#endif
