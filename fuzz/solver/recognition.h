/* Holds a bundled solver's probe and complete() to a second writing of their rules, for any bytes:
 * damaged and foreign files too. */
#ifndef SOLVER_RECOGNITION_H
#define SOLVER_RECOGNITION_H

#include "base/buffer.h"

#include <stdbool.h>

/* What the two look at, as strings: with no byte-order mark or final Ctrl-Z, with UTF-16 narrowed,
 * a space for each byte of a blank, and DEL for NUL. */
struct views {
    struct buffer start; /* The probe's. It has no invisible characters. */
    struct buffer head, tail;
    bool tail_is_whole, has_control_z;
};

/* The second writing. It may write to the strings. */
struct recogniser {
    int (*score)(char *start);
    bool (*complete)(const struct views *views);
};

void recognition_check(const struct recogniser *recogniser, const struct buffer *file);

/* For a format that ends in a word: the tail has it, or its last line is a misspelling of it. */
bool recognition_has_end_mark(const char *tail, const char *word);

#endif
