/* The workings of bounds.h, for cells that fit the unsigned type `word`. Define that first.
 *
 * The player lays her dominoes along the rows, and the opponent his along the columns.
 *
 * Call every second cell of each free run of a column a post. Each of his dominoes takes exactly
 * one post, so he has at most as many moves as there are posts that she leaves him. She marks out
 * disjoint sites for her dominoes. A site is worth 1 for the move and 1 for each post in it, and
 * she always takes the most valuable one that is left. A move of his spoils at most two sites: one
 * through a post and one through another cell. That bounds how many she gets of each worth, and her
 * lead is their worth less the number of posts.
 */
#ifndef DOMINEERING_PLAN_H
#define DOMINEERING_PLAN_H

#include "domineering/bounds.h"

enum kind {
    NO_SITE,
    LIGHT,      /* No post: worth 1. */
    OPTION,     /* A post that she can take by shifting a safe domino: worth 1 more. */
    GUARDED,    /* A post and a cell that he cannot reach: worth 2. */
    MIXED,      /* A post and a cell that he can: worth 2. */
    HEAVY,      /* Two posts: worth 3. */
    SHELTERING, /* Two posts, and behind them a site that becomes safe: worth 4. */
    KINDS
};

struct plan {
    word posts;
    word cells[KINDS]; /* Where he can spoil a site of each kind. */
    int count[KINDS];
    int pairs;  /* How many times at most he can spoil two sites with one move. */
    int margin; /* Her safe moves, which she keeps for the end, less the posts. */
};

/* Rows are 2 to 64 cells wide. Saying so spares each shift a test for a whole word. */
static inline word up(const struct view *view, word cells)
{
    return cells >> 1 >> ((view->columns - 1) % 64);
}

static inline word down(const struct view *view, word cells)
{
    return cells << 1 << ((view->columns - 1) % 64);
}

/* Of overlapping dominoes, given by their left cells, picks as many as fit. The addition carries
 * through just those runs that start on an even bit. */
static inline word disjoint(word dominoes)
{
    const word even = ~(word)0 / 3;
    word starts = dominoes & ~(dominoes << 1);
    word even_runs = dominoes & ~(dominoes + (starts & even));
    return dominoes & (even_runs ^ ~even);
}

/* Picks sites among `wanted`, and drops from `open` the dominoes that they overlap. */
static inline word mark_out(word *open, word wanted)
{
    word sites = disjoint(*open & wanted);
    *open &= ~(sites | sites << 1 | sites >> 1);
    return sites;
}

static inline word both(word cells)
{
    return cells & cells >> 1;
}

static inline word either(word cells)
{
    return cells | cells >> 1;
}

static inline int larger(int a, int b)
{
    return a > b ? a : b;
}

/* `starts` is 1 if she moves first, and otherwise 0. */
static inline int lead_of(const struct plan *plan, int starts)
{
    /* How many sites there are of each worth or more. */
    const int *count = plan->count;
    int fours = count[SHELTERING], threes = fours + count[HEAVY];
    int twos = threes + count[GUARDED] + count[MIXED], all = twos + count[OPTION] + count[LIGHT];

    /* How many of them she gets. A round uses up three sites at most, and only two if he has no
     * pair to spoil, or of those that he can spoil in only one way. */
    int her_twos = larger((twos + 2 * starts) / 3, (twos - count[MIXED] + starts) / 2);
    int her_all = larger((all + 2 * starts) / 3, (all - plan->pairs + starts) / 2);
    her_all = larger(her_all, larger(her_twos, (her_twos + count[LIGHT] + starts) / 2));

    /* Whoever starts needs one move more than the other. */
    return plan->margin + her_all + her_twos + (threes + starts) / 2 + (fours + starts) / 2 -
           starts;
}

static inline void add_sites(struct plan *plan, enum kind kind, word sites)
{
    plan->cells[kind] = sites | sites << 1;
    plan->count[kind] = sites ? cells_count(sites) : 0;
}

/* A spare post beside each safe site that has one, and none of them twice. */
static inline word find_options(word moves, word safe, word spare)
{
    word before = spare & moves & safe >> 1;
    return before | (spare & moves << 1 & (safe & ~(before << 1)) << 2);
}

static void make_plan(struct plan *plan, const struct view *view, word free)
{
    /* The free cells that have a free neighbour above, or below. */
    word above = free & down(view, free), below = free & up(view, free), posts = 0;
    for (word next = below & ~above; next; next = down(view, next & below) & below) {
        next = down(view, next);
        posts |= next;
    }

    word moves = both(free) & (word)view->inner, open = moves, exposed = above | below;
    word heavy = mark_out(&open, both(posts));
    word over = mark_out(&open, up(view, heavy) & ~either(above));
    word bare = heavy ^ down(view, over);
    word under = mark_out(&open, down(view, bare) & ~either(below));
    bare ^= up(view, under);
    add_sites(plan, HEAVY, bare);
    add_sites(plan, SHELTERING, heavy ^ bare);

    word safe = mark_out(&open, ~either(exposed));
    word guarded = mark_out(&open, either(posts) & ~both(exposed));
    word mixed = mark_out(&open, either(posts)), light = disjoint(open);
    add_sites(plan, GUARDED, guarded);
    add_sites(plan, MIXED, mixed);
    add_sites(plan, LIGHT, light);

    word taken = heavy | guarded | mixed;
    taken = posts & (taken | taken << 1);
    plan->cells[OPTION] = find_options(moves, safe, posts ^ taken);
    plan->count[OPTION] = cells_count(plan->cells[OPTION]);
    taken |= plan->cells[OPTION];

    plan->posts = posts;
    plan->cells[NO_SITE] = free & ~(taken | plan->cells[LIGHT] | plan->cells[MIXED]);
    plan->count[NO_SITE] = 0;
    plan->pairs = cells_count((light | mixed) & either(up(view, taken) | down(view, taken)));
    plan->margin = cells_count(safe) - cells_count(posts);
}

static int plan_lead(const struct view *view, word free, bool starts)
{
    struct plan plan;
    make_plan(&plan, view, free);
    return lead_of(&plan, starts);
}

/* After his move her plan still holds, less a post and the sites that he has spoilt. So one sum
 * judges all the moves that spoil the same kinds. */
static word plan_futile(const struct view *view, word free, int64_t enough)
{
    static const enum kind by_other_cell[] = {NO_SITE, LIGHT, MIXED};
    struct plan plan;
    make_plan(&plan, view, free);
    plan.margin++;
    if (lead_of(&plan, 1) < enough)
        return 0;

    word futile = 0;
    for (unsigned i = 0; i < sizeof by_other_cell / sizeof *by_other_cell; i++) {
        word others = plan.cells[by_other_cell[i]] & ~plan.posts;
        plan.count[by_other_cell[i]]--;
        for (enum kind kind = NO_SITE; kind < KINDS; kind++) {
            word posts = plan.cells[kind] & plan.posts;
            plan.count[kind]--;
            if (posts && lead_of(&plan, 1) >= enough)
                futile |= (posts & up(view, others)) | (others & up(view, posts));
            plan.count[kind]++;
        }
        plan.count[by_other_cell[i]]++;
    }
    return futile;
}

/* The moves that she could make if left alone, and those of them that are safe. */
static int plan_promise(const struct view *view, word free)
{
    word moves = both(free) & (word)view->inner;
    word safe = moves & ~either(up(view, free) | down(view, free));
    return PROMISE_PER_MOVE * cells_count(disjoint(moves)) +
           PROMISE_PER_MOVE * 5 / 6 * cells_count(disjoint(safe));
}

#endif
