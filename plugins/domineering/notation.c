#include "domineering/notation.h"

void notation_number(struct printer *printer, int64_t number)
{
    int64_t bits = number | VALUE_ONE, unit = bits & -bits;
    printer_signed(printer, number / unit, 0);
    if (unit < VALUE_ONE) {
        printer_char(printer, '/');
        printer_signed(printer, VALUE_ONE / unit, 0);
    }
}

void notation_value(struct printer *printer, const struct values *values, struct value value)
{
    struct form form = value_form(values, value);
    if (value_is_number(value) || form.nimber > 0) {
        if (value.shift != 0 || form.nimber == 0)
            notation_number(printer, value.shift);
        if (form.nimber > 0)
            printer_char(printer, '*');
        if (form.nimber > 1)
            printer_number(printer, form.nimber);
        return;
    }

    /* Options share their parts, so the text can be vastly longer than any limit on the output. */
    for (enum player player = ALICE; player <= BOB; player++) {
        printer_char(printer, player == ALICE ? '{' : '|');
        for (uint32_t i = 0; i < form.count[player] && !printer_failed(printer); i++) {
            if (i > 0)
                printer_char(printer, ',');
            notation_value(printer, values, value_option(values, value, player, i));
        }
    }
    printer_char(printer, '}');
}
