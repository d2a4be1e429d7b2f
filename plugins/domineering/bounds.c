/* The player lays her dominoes along the rows, and the opponent his along the columns.
 *
 * Call every second cell of each free run of a column a post. Each of his dominoes takes exactly
 * one post, so he has at most as many moves as there are posts that she leaves him. She marks out
 * disjoint sites for her dominoes. A site is worth 1 for the move and 1 for each post in it, and
 * she always takes the most valuable one that is left. A move of his spoils at most two sites: one
 * through a post and one through another cell. That bounds how many she gets of each worth, and her
 * lead is their worth less the number of posts.
 */
#include "domineering/bounds.h"

/* How many sites there are of each kind. */
struct sites {
    int sheltering; /* Two posts, and behind them a site that becomes safe: worth 4. */
    int heavy;      /* Two posts: worth 3. */
    int guarded;    /* A post and a cell that he cannot reach: worth 2. */
    int mixed;      /* A post and a cell that he can: worth 2. */
    int light;      /* No post: worth 1. */
    int safe;       /* Out of his reach: worth 1, and kept for the end. */
};

/* Of overlapping dominoes, given by their left cells, picks as many as fit. The addition carries
 * through just those runs that start on an even bit. */
static inline cellset disjoint(cellset dominoes)
{
    const cellset even = ~(cellset)0 / 3;
    cellset starts = dominoes & ~(dominoes << 1);
    cellset even_runs = dominoes & ~(dominoes + (starts & even));
    return dominoes & (even_runs ^ ~even);
}

/* Picks sites among `wanted`, and drops from `open` the dominoes that they overlap. */
static inline cellset mark_out(cellset *open, cellset wanted)
{
    cellset sites = disjoint(*open & wanted);
    *open &= ~(sites | sites << 1 | sites >> 1);
    return sites;
}

static inline cellset both(cellset cells)
{
    return cells & cells >> 1;
}

static inline cellset either(cellset cells)
{
    return cells | cells >> 1;
}

/* The worth that she is sure to collect. `starts` is 1 if she moves first, and otherwise 0. */
static inline int secured(const struct sites *sites, int starts)
{
    int threes = sites->sheltering + sites->heavy, by_post = threes + sites->guarded;

    /* How many she gets of worth 2 or more, and how many at all. A round uses up three sites at
     * most, and two at most of those that he can spoil in only one way. */
    int by_halves = (by_post + starts) / 2, by_thirds = (by_post + sites->mixed + 2 * starts) / 3;
    int twos = by_halves > by_thirds ? by_halves : by_thirds;
    by_halves = (twos + sites->light + starts) / 2;
    by_thirds = (by_post + sites->mixed + sites->light + 2 * starts) / 3;
    int ones = by_halves > by_thirds ? by_halves : by_thirds;

    return sites->safe + (ones > twos ? ones : twos) + twos + (threes + starts) / 2 +
           (sites->sheltering + starts) / 2;
}

/* `above` and `below` are the free cells that have a free neighbour there. */
static int lead_with(const struct view *view, cellset free, cellset above, cellset below,
                     cellset posts, int starts)
{
    cellset open = view_moves(view, free), exposed = above | below;
    cellset heavy = mark_out(&open, both(posts));
    cellset over = mark_out(&open, heavy >> view->columns & ~either(above));
    heavy ^= over << view->columns;
    cellset under = mark_out(&open, heavy << view->columns & ~either(below));
    heavy ^= under >> view->columns;

    struct sites sites = {.sheltering = cells_count(over | under), .heavy = cells_count(heavy)};
    sites.safe = cells_count(mark_out(&open, ~either(exposed)));
    sites.guarded = cells_count(mark_out(&open, either(posts) & ~both(exposed)));
    sites.mixed = cells_count(mark_out(&open, either(posts)));
    sites.light = cells_count(disjoint(open));

    return secured(&sites, starts) - cells_count(posts) - starts;
}

int64_t bounds_lead(const struct view *view, cellset free, bool starts, int64_t enough)
{
    unsigned row = view->columns;
    cellset above = free & free << row, below = free & free >> row, posts = 0;
    for (cellset next = (below & ~above) << row; next;
         next = ((next & below) << row & below) << row)
        posts |= next;
    int from_top = lead_with(view, free, above, below, posts, starts);
    if (from_top >= enough)
        return from_top;

    /* A run of even length has other posts when counted from its other end. */
    posts = 0;
    for (cellset next = (above & ~below) >> row; next;
         next = ((next & above) >> row & above) >> row)
        posts |= next;
    int from_bottom = lead_with(view, free, above, below, posts, starts);
    return from_top > from_bottom ? from_top : from_bottom;
}

/* The moves that she could make if left alone, and those that are safe. A choice of moves counts
 * for a little. */
int bounds_promise(const struct view *view, cellset free)
{
    cellset moves = view_moves(view, free);
    cellset safe = moves & ~either(free << view->columns | free >> view->columns);
    int sure = cells_count(disjoint(moves)) + cells_count(disjoint(safe));
    return PROMISE_PER_MOVE * sure + 4 * cells_count(moves);
}
