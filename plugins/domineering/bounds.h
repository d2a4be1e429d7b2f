/* How far ahead a player is sure to be, without any search: the moves that she can secure, less
 * those that remain possible for her opponent. */
#ifndef DOMINEERING_BOUNDS_H
#define DOMINEERING_BOUNDS_H

#include "domineering/board.h"

/* A board turned so that the player's dominoes lie along its rows. It has two rows or more. */
struct view {
    cellset inner; /* See board_inner(). */
    unsigned columns;
};

/* The left cell of each domino that she can lay. */
static inline cellset view_moves(const struct view *view, cellset free)
{
    return free & free >> 1 & view->inner;
}

/* She wins even after giving the opponent this many free moves, whether or not she `starts`. The
 * board's mirror images may give other leads, all of them true. */
int bounds_lead(const struct view *view, cellset free, bool starts);

/* The upper cells of moves of his that are sure to leave her, starting, a lead of `enough`. */
cellset bounds_futile(const struct view *view, cellset free, int64_t enough);

#define PROMISE_PER_MOVE 24

/* A quick measure of her prospects, which proves nothing: it only orders moves. */
int bounds_promise(const struct view *view, cellset free);

#endif
