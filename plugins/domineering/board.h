/* A board as one word: the cell in row r and column c, both from 0, is bit r * columns + c. */
#ifndef DOMINEERING_BOARD_H
#define DOMINEERING_BOARD_H

#include <stdbool.h>
#include <stdint.h>

#define BOARD_CELLS_MAX 128

__extension__ typedef unsigned __int128 cellset;

/* Alice lays vertical dominoes, and is the Left of combinatorial game theory. */
enum player { ALICE, BOB };

static inline enum player opponent(enum player player)
{
    return player == ALICE ? BOB : ALICE;
}

struct board {
    cellset free;
    unsigned rows, columns;
};

static inline cellset cells_only(unsigned cell)
{
    return (cellset)1 << cell;
}

/* The lowest `count` cells, from none to all. */
static inline cellset cells_below(unsigned count)
{
    return count < BOARD_CELLS_MAX ? cells_only(count) - 1 : ~(cellset)0;
}

/* The lowest cell of a set that is not empty. */
static inline unsigned cells_first(cellset cells)
{
    uint64_t low = (uint64_t)cells;
    return (unsigned)(low ? __builtin_ctzll(low) : 64 + __builtin_ctzll((uint64_t)(cells >> 64)));
}

/* The compiler's own count is a library call unless the build may assume the instruction. */
static inline int cells_count(cellset cells)
{
    const uint64_t ones = 0x5555555555555555, twos = 0x3333333333333333, fours = 0x0f0f0f0f0f0f0f0f;
    uint64_t low = (uint64_t)cells, high = (uint64_t)(cells >> 64);
    low -= low >> 1 & ones;
    high -= high >> 1 & ones;
    uint64_t sums = (low & twos) + (low >> 2 & twos) + (high & twos) + (high >> 2 & twos);
    return (int)(((sums & fours) + (sums >> 4 & fours)) * 0x0101010101010101 >> 56);
}

/* Every cell, free or not, outside the last column. */
cellset board_inner(const struct board *board);

/* The upper or left cell of each domino that the player can lay. */
cellset board_moves(const struct board *board, enum player player);
struct board board_after(const struct board *board, enum player player, unsigned cell);

/* An image of a board is named by a set of these. The mirrors act first. Transposing swaps the
 * players' roles, and so negates the value. */
enum { IMAGE_MIRROR_ROWS = 1, IMAGE_MIRROR_COLUMNS = 2, IMAGE_TRANSPOSE = 4, IMAGE_COUNT = 8 };

unsigned board_image_cell(const struct board *board, unsigned image, unsigned cell);
struct board board_image(const struct board *board, unsigned image);

/* Orders boards by their columns, then their free cells. */
int board_compare(const struct board *a, const struct board *b);

/* The least of the four mirror images, which all have one value. */
struct board board_least_mirror(const struct board *board);

/* Two or more connected free cells, cropped to the smallest board that holds them. */
struct piece {
    struct board board;
    unsigned top, left; /* Where it lay. */
};

/* Removes a piece from `board`. False if none is left. */
bool board_take_piece(struct board *board, struct piece *piece);

/* The same, but gives the cells as they lay, or none. */
cellset board_take_cells(struct board *board);

#endif
