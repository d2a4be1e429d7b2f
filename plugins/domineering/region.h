/* A piece of one of a position's boards. No domino joins two regions, so a position is their sum.
 */
#ifndef DOMINEERING_REGION_H
#define DOMINEERING_REGION_H

#include "domineering/form.h"

struct region {
    struct piece piece;
    unsigned source;    /* Which board of the position. */
    struct value value; /* Once it is known. */
};

struct regions {
    struct region *at;
    size_t count;
};

/* Where a domino's upper or left cell lies. Everything counts from 0. */
struct move {
    unsigned board, row, column;
};

static inline struct move region_move(const struct region *region, unsigned cell)
{
    const struct piece *piece = &region->piece;
    return (struct move){region->source, piece->top + cell / piece->board.columns,
                         piece->left + cell % piece->board.columns};
}

#endif
