/* Trials call one part of the solver alone. Its choice of method would hide a fault in one that it
 * seldom needs, and small positions never fill its tables. The tests and a fuzz target run them. */
#ifndef DOMINEERING_TRIAL_H
#define DOMINEERING_TRIAL_H

#include "domineering/solver.h"
#include "support/random.h"

#define TRIAL_MEMORY ((size_t)1 << 30)

struct trial {
    struct solver solver;
    struct random random;
    int telling; /* How often a check was not true merely because a method claimed little. */
};

static inline void trial_open(struct trial *trial, uint64_t seed)
{
    *trial = (struct trial){.random = {seed}};
    solver_open(&trial->solver, TRIAL_MEMORY);
    budget_allow(&trial->solver.budget, EFFORT_UNLIMITED);
}

/* False if the solver halted, or did not give its memory back. */
static inline bool trial_close(struct trial *trial)
{
    solver_close(&trial->solver);
    return trial->solver.budget.used == 0 && !budget_halted(&trial->solver.budget);
}

/* Each tries one case, whose size and kind go by `round`, and says whether all was right. That
 * means nothing if the trial's solver has run out of effort. */
typedef bool trial_fn(struct trial *trial, int round);

/* trial_structures.c: the data structures. */
trial_fn trial_budget; /* It grants the last byte and the last unit of effort, and no more. */
trial_fn trial_memo;   /* It tells any two questions apart, and forgets none as it grows. */
trial_fn trial_table;  /* It never errs, and forgets only to make room. */
trial_fn trial_board;  /* Of any width, it has the right pieces and images. */
trial_fn trial_field;  /* It has the moves, keys and scraps of the board that it stands for. */

/* trial_methods.c: each short cut against exact values, beyond the minimax's reach. */
trial_fn trial_shapes;       /* Two that differ in one cell do not share a value by mistake. */
trial_fn trial_bounds;       /* They never promise too much. */
trial_fn trial_futile_moves; /* They do lose. */
trial_fn trial_wide_bounds;  /* They are the same in one word and in two. */
trial_fn trial_bands;        /* They claim no false win, and miss none if one band holds a board. */
trial_fn trial_search;       /* It gives the winner that the values do, and a winning move. */
trial_fn trial_heap;         /* So does a sum of known values. */
trial_fn trial_all_in_turn;  /* So does the whole solver, in little memory too. */
trial_fn trial_opposites;    /* They cancel without a search, however large. */

/* trial_limits.c: fixed cases, one for each round from 0. */
enum { TRIAL_OPEN_BOARDS = 14, TRIAL_LIMITS = 10 };
trial_fn trial_open_board; /* It has the published winner, and the search stays small. */
trial_fn trial_limit;      /* Each limit, and each share of the memory, is kept to. */

#endif
