#include "tournament.h"

/* So few share too little of their matches for slicing to pay. */
enum { PLAIN_MAX = 64 };

bool tournament_plain(const struct rules *rules, struct behaviour *behaviours, size_t count)
{
    for (size_t me = 0; me < count; me++) {
        int64_t total = 0;
        for (size_t you = 0; you < count; you++) {
            uint32_t opponents = behaviours[you].programs - (you == me);
            total += opponents * match_score(rules, behaviours[me].table, behaviours[you].table);
        }
        behaviours[me].total = total;
    }
    return true;
}

bool tournament_play(const struct rules *rules, struct behaviour *behaviours, size_t count)
{
    return (count <= PLAIN_MAX ? tournament_plain : tournament_sliced)(rules, behaviours, count);
}
