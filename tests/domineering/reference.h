/* Domineering by plain minimax, with no regions, values, bounds or symmetry. It shares no code with
 * the solver. Alice is player 0, Bob is player 1, and boards, rows and columns count from 0. */
#ifndef DOMINEERING_REFERENCE_H
#define DOMINEERING_REFERENCE_H

#include "domineering/tree.h"

/* The most free cells that a position may have. Beyond 24 or so the minimax grows slow. */
#define REFERENCE_FREE_MAX 40

struct reference_board {
    int rows, columns;
    bool free[128]; /* Row by row. */
};

/* Whether the player wins, moving first. */
bool reference_wins(const struct reference_board *boards, int count, int player);

/* "Alice", "Bob", "First" or "Second". */
const char *reference_winner(const struct reference_board *boards, int count);

/* Whether the player may lay a domino with its upper or left cell there, and wins by it. */
bool reference_move_wins(const struct reference_board *boards, int count, int player, int board,
                         int row, int column);

/* Whether the position less the game is a win for the second player. */
bool reference_equals(const struct reference_board *boards, int count, const struct tree *game);

#endif
