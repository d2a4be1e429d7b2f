/* The ranking of a field whose tournament has been played. */
#ifndef STRATEGY_STANDINGS_H
#define STRATEGY_STANDINGS_H

#include "field.h"

struct standing {
    int64_t total;
    uint64_t line; /* Where the program starts. */
    uint32_t program;
    uint32_t rank; /* One more than the number of programs that scored higher. */
};

/* One for each program: the best first, and equals in the order of the text. The caller frees it.
 * NULL if memory ran out. */
struct standing *standings_make(const struct field *field);

#endif
