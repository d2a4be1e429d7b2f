/* Lines and columns, counted as in an error message, for places visited in the order of the text.
 */
#ifndef SCANNER_POSITION_H
#define SCANNER_POSITION_H

#include <stdint.h>

struct position {
    const char *at;
    uint64_t line, column;
};

static inline struct position position_start(const char *text)
{
    return (struct position){.at = text, .line = 1, .column = 1};
}

/* `token` is the start of a token, at or after the position. */
void position_advance(struct position *position, const char *token);

#endif
