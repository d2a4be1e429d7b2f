/* Plays every program against every other. Programs that behave alike score alike, so a tournament
 * is played between behaviours, each weighted by the number of programs that have it. */
#ifndef STRATEGY_TOURNAMENT_H
#define STRATEGY_TOURNAMENT_H

#include "match.h"

#include <stddef.h>

struct behaviour {
    uint32_t table;
    uint32_t programs; /* How many have it. */
    int64_t total;     /* What each of them scores in the whole tournament. */
};

/* Sets the total of each behaviour. False if memory ran out. */
typedef bool tournament_fn(const struct rules *rules, struct behaviour *behaviours, size_t count);

/* One match at a time: quadratic. */
tournament_fn tournament_plain;

/* All matches at once: about linear, and quickest on sorted tables. */
tournament_fn tournament_sliced;

/* Whichever of the two suits the count. */
tournament_fn tournament_play;

#endif
