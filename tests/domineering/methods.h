/* Each short cut against exact values, on positions too large for the minimax. The solver's choice
 * of method would hide a fault in one that it seldom needs, so they are called directly. */
#ifndef DOMINEERING_METHODS_H
#define DOMINEERING_METHODS_H

#include "domineering/solver.h"
#include "support/random.h"

struct trial {
    struct solver solver;
    struct random random;
    int telling; /* How often a check was not true merely because a method claimed little. */
};

void trial_open(struct trial *trial, uint64_t seed);
bool trial_close(struct trial *trial); /* False if memory ran out, or was not given back. */

/* Each tries one random case, whose size and kind go by `round`, and says whether all was right. */
typedef bool trial_fn(struct trial *trial, int round);

trial_fn trial_bounds;       /* They never promise too much. */
trial_fn trial_futile_moves; /* They do lose. */
trial_fn trial_wide_bounds;  /* They are the same in one word and in two. */
trial_fn trial_table;        /* It never errs, and forgets only to make room. */
trial_fn trial_search;       /* It gives the winner that the values do, and a winning move. */
trial_fn trial_heap;         /* So does a sum of known values. */
trial_fn trial_all_in_turn;  /* So do bands, cancelled opposites, and rounds that are broken off. */

#endif
