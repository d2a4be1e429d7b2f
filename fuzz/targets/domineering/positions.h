/* A second reader of domineering's format, for a clean file (see solver/layout.h). */
#ifndef TARGETS_DOMINEERING_POSITIONS_H
#define TARGETS_DOMINEERING_POSITIONS_H

#include "base/buffer.h"
#include "domineering/reference.h"

enum { KEPT_POSITIONS = 1100, KEPT_BOARDS = 8 };

struct sum {
    struct reference_board boards[KEPT_BOARDS + 1]; /* The last takes all those not kept. */
    int count, free_cells;
    int largest; /* The free cells of one board. */
};

struct positions {
    struct sum sums[KEPT_POSITIONS + 1]; /* Likewise. */
    size_t count;
};

/* False unless the file is a job. */
bool positions_read(struct positions *positions, const struct buffer *clean);

#endif
