/* Numbers, sizes and durations as users write them: "-3", "256M", "1500ms". */
#ifndef BASE_QUANTITY_H
#define BASE_QUANTITY_H

#include "base/problem.h"

#include <stdint.h>

enum quantity {
    QUANTITY_COUNT,
    QUANTITY_SIZE,    /* in bytes */
    QUANTITY_DURATION /* in milliseconds */
};

struct quantity_text {
    char text[32];
};

MUST_USE bool quantity_parse(enum quantity kind, const char *text, int64_t min, int64_t max,
                             int64_t *value, struct problem *problem);

/* Uses the largest unit that leaves a whole number, so the text parses back to `value`. */
struct quantity_text quantity_show(enum quantity kind, int64_t value);

/* Seconds since 1970 in the one form that times are shown in: "2026-12-31T20:05:18Z". */
struct quantity_text quantity_show_time(int64_t seconds);

#endif
