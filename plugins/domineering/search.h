/* Depth-first search, for regions too large to appraise. Alice is to move. */
#ifndef DOMINEERING_SEARCH_H
#define DOMINEERING_SEARCH_H

#include "domineering/bands.h"
#include "domineering/region.h"
#include "domineering/table.h"

/* What lasts from one search to the next. It starts as all zeros. */
struct searcher {
    struct table table;
    struct bands bands;
    uint64_t nodes;    /* The positions that the search has entered. */
    uint64_t expanded; /* Those that neither the bounds nor the table settled. */
};

/* A winning move. */
struct finding {
    bool in_rest;
    struct move move;  /* If it is in a region. */
    struct value goal; /* Otherwise, what it makes of the rest. */
};

/* Whether Alice wins the sum of the regions and a game worth `rest`. There is at least one region,
 * and none is a single row or column. */
bool search_wins(struct searcher *searcher, struct values *values, struct regions regions,
                 struct value rest, struct finding *finding);

#endif
