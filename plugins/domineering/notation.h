/* Writes values: `-3/4`, `*`, `1/2*3`, and otherwise option lists such as `{2,{3|1}|-1/2}`. */
#ifndef DOMINEERING_NOTATION_H
#define DOMINEERING_NOTATION_H

#include "domineering/form.h"
#include "scanner/printer.h"

void notation_number(struct printer *printer, int64_t number);
void notation_value(struct printer *printer, const struct values *values, struct value value);

#endif
