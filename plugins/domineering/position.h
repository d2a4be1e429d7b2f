/* One case of a job: a sum of boards. */
#ifndef DOMINEERING_POSITION_H
#define DOMINEERING_POSITION_H

#include "domineering/board.h"

#include <stddef.h>

#define POSITION_BOARDS_MAX 1000

struct position {
    size_t offset; /* Where it starts in the input. */
    unsigned count;
    struct board boards[POSITION_BOARDS_MAX];
};

#endif
