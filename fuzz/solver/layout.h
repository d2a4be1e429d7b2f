/* The differences between two files that must make none to their result. */
#ifndef SOLVER_LAYOUT_H
#define SOLVER_LAYOUT_H

#include "base/buffer.h"

#include <stdint.h>

/* Appends the file with other line ends, blanks and letter case, as `seed` decides. */
void layout_vary(struct buffer *to, const struct buffer *file, uint64_t seed);

/* Appends the file in the one layout that the references need to know: no byte-order mark, lower
 * case, a space for any blank and a line feed for any line end. */
void layout_clean(struct buffer *to, const struct buffer *file);

#endif
