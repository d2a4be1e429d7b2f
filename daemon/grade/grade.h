/* Compares somebody's answer with a solver's result, for any solver. */
#ifndef GRADE_GRADE_H
#define GRADE_GRADE_H

#include "base/buffer.h"

#include <stdint.h>

enum grade_verdict {
    GRADE_RIGHT,  /* Only the kind of line end, the last one, or a byte-order mark differs. */
    GRADE_LAYOUT, /* Only white space differs, and none parts a word or joins two. */
    GRADE_WRONG
};

/* Bytes of a text. A line whose `at` is NULL is the one after the last. */
struct grade_text {
    const char *at, *end;
};

/* Unless it is right, the first line of the answer that differs. For a wrong answer, that is the
 * first which differs by more than layout. */
struct grade {
    enum grade_verdict verdict;
    uint64_t line;
    struct grade_text expected, got;
};

/* Turns a text that is marked as UTF-16, which PowerShell writes, into UTF-8. Leaves any other. */
void grade_decode(struct buffer *text);

/* The grade points into both. */
struct grade grade_answer(struct grade_text expected, struct grade_text answer);

/* Appends `line`, escaped. Of a long one, only the part where it starts to differ from `other`. */
void grade_excerpt(struct buffer *to, struct grade_text line, struct grade_text other);

#endif
