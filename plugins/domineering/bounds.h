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

#define PROMISE_PER_MOVE 6

struct lead {
    int second;  /* Moving second, she wins even after giving the opponent this many free moves. */
    int first;   /* The same, moving first. */
    int promise; /* A finer measure, which only orders moves. */
};

struct lead bounds_lead(const struct view *view, cellset free);

#endif
