/* A bound for the search, from values. Alice cuts each board between rows into bands, and lays no
 * domino across a cut. That binds her alone, so if she wins the sum of the bands, she wins.
 *
 * Larger bands give a closer bound, but their values cost more, and how much more depends on their
 * shape. So the use of known bands earns credit, new values are worked out only as far as the
 * credit pays for them, and the bands grow by a cell whenever it piles up.
 */
#ifndef DOMINEERING_BANDS_H
#define DOMINEERING_BANDS_H

#include "domineering/form.h"

/* It starts as all zeros. The cache names values, so release it when they are cleared. */
struct bands {
    struct band *cache;
    size_t capacity;
    size_t misses;          /* Since the cache last tried to grow. */
    struct array terms;     /* Scratch: the values of the bands that were chosen. */
    int64_t earned, credit; /* Each look-up in the cache earns 1. */
    int growth;             /* In cells. */
};

/* Goes back to small bands, for a new position. The cache stays. */
void bands_restart(struct bands *bands);
void bands_release(struct bands *bands, struct budget *budget);

/* True only if Alice wins the sum of the boards and `rest`, moving first if she `starts`, and
 * otherwise second. False proves nothing. Each board has at least two rows and two columns. */
bool bands_win(struct bands *bands, struct values *values, const struct board *boards, size_t count,
               struct value rest, bool starts);

/* The mean value of the board's bands, or false if that costs too much. */
bool bands_mean(struct bands *bands, struct values *values, const struct board *board,
                int64_t *mean);

#endif
