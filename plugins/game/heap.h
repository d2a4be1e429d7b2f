/* A heap of four-cell Domineering boards: its exact value, who wins it, and how.
 *
 * Each board is worth a number plus at most one of three games: the switch {1|-1}, the switch
 * {1/2|-1/2}, and star. Each of the three is its own negative, so pairs cancel. A heap of any size
 * is therefore worth a number plus at most one of each. */
#ifndef GAME_HEAP_H
#define GAME_HEAP_H

#include <stdbool.h>
#include <stdint.h>

#define HEAP_TYPES 15
#define HEAP_COUNT_MAX 1000000000000000
#define HEAP_CONTEST_COUNT_MAX 100

struct heap {
    uint64_t counts[HEAP_TYPES];
};

/* A switch's bit is also what the player who takes it gains, in halves of a move. */
enum { HEAP_HALF_SWITCH = 1, HEAP_WHOLE_SWITCH = 2, HEAP_STAR = 4 };

struct heap_value {
    int64_t halves; /* The number, in halves of a move. Alice is positive. */
    unsigned games; /* Which of the three are left over. */
};

/* A domino on a board. */
struct heap_move {
    int type;                 /* From 1. */
    const char *board;        /* Rows of '.' (a cell) and '#' (none), joined by '|'. */
    int row, column;          /* Of the domino's upper or left cell, from 1. */
    struct heap_value leaves; /* The heap afterwards. */
};

struct heap_value heap_value(const struct heap *heap);

/* The shape of a type, as in a move. */
const char *heap_shape(int type);

/* `value`, with a number of boards of one type added, or taken away. */
struct heap_value heap_add(struct heap_value value, int type, int64_t count);

/* Whether Alice wins, moving first. */
bool heap_alice_wins(struct heap_value value);

/* Finds a first move with which Alice wins. False if she loses. */
bool heap_winning_move(const struct heap *heap, struct heap_move *move);

#endif
