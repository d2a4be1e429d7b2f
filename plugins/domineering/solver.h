/* Solves positions, by whichever exact method gets there first. */
#ifndef DOMINEERING_SOLVER_H
#define DOMINEERING_SOLVER_H

#include "domineering/position.h"
#include "domineering/region.h"
#include "domineering/search.h"

/* What is learnt from one position serves the next. Do not copy the struct. */
struct solver {
    struct budget budget;
    struct values values;
    struct searcher searcher;
};

struct request {
    bool moves, value;
};

struct solution {
    bool wins[2];         /* For each player, moving first. */
    struct move moves[2]; /* On request, for each player who wins. */
    struct value value;   /* On request. It lasts until the next position is solved. */
    int64_t temperature;  /* With the value. */
};

void solver_open(struct solver *solver, size_t memory_limit);
void solver_close(struct solver *solver);

/* HALT_NONE, or why there is no solution. */
enum halt solver_solve(struct solver *solver, const struct position *position,
                       struct request request, struct solution *solution);

#endif
