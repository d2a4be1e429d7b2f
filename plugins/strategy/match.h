/* One match, at a cost that does not depend on its length.
 *
 * A history decides both players' next moves, so once one comes up again the match repeats itself
 * from there. That happens within HISTORY_COUNT rounds, and the rest is arithmetic.
 */
#ifndef STRATEGY_MATCH_H
#define STRATEGY_MATCH_H

#include "history.h"

enum { ROUNDS_MAX = 1000000000, PAYOFF_MAX = 1000 };

struct rules {
    uint32_t rounds;
    int32_t payoff[2][2]; /* What I get, by my move and then yours. */
};

/* The opening of a match, as one of its players sees it. All zero before the first round. */
struct opening {
    uint8_t round_of[HISTORY_COUNT];  /* The round that was played from each history, or 0. */
    int32_t score[HISTORY_COUNT + 1]; /* After each number of rounds. */
};

/* Whether `played` rounds, which led to `history`, decide the whole match. */
static inline bool opening_decides(const struct opening *opening, const struct rules *rules,
                                   unsigned played, unsigned history)
{
    return played == rules->rounds || opening->round_of[history] != 0;
}

/* The player's score at the end of the match, from an opening that decides it. */
int64_t opening_final_score(const struct opening *opening, const struct rules *rules,
                            unsigned played, unsigned history);

/* What the first table scores against the second. */
int64_t match_score(const struct rules *rules, uint32_t my_table, uint32_t your_table);

#endif
