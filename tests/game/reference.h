/* Game solved by minimax: dominoes are really laid on the boards, and no value of a game is known.
 * It shares no code with the solver.
 *
 * A larger heap can be checked too, since boards of two types that are each other's opposites
 * cancel: whoever wins without the pair answers each move on one with the same move on the other.
 */
#ifndef TESTS_GAME_REFERENCE_H
#define TESTS_GAME_REFERENCE_H

#include <stdbool.h>
#include <stdint.h>

#define REFERENCE_TYPES 15
#define REFERENCE_BOARDS_MAX 8 /* The most that the counts may add up to. */

/* Whether Alice wins, moving first. */
bool reference_game_alice_wins(const uint64_t counts[REFERENCE_TYPES]);

/* Whether Alice can lay a domino with its upper cell there, and wins by it. All count from 1. */
bool reference_game_move_wins(const uint64_t counts[REFERENCE_TYPES], int type, int row,
                              int column);

/* Whether, after Alice's first domino, Bob can lay his and wins by it. Each is a type, which the
 * heap has, and the row and the column of its upper or left cell. */
bool reference_game_reply_wins(const uint64_t counts[REFERENCE_TYPES], const int alice[3],
                               const int bob[3], bool same_board);

struct reference_domino {
    int row, column;
    int spare; /* The other two cells are a move for Alice (1), for Bob (-1), or for neither. */
    int rest_row, rest_column; /* The first of them. */
};

/* Lists the ways, at most 3, in which a player can begin on a board, in reading order. */
int reference_game_dominoes(int type, bool alice, struct reference_domino *found);

/* The type that is this one with rows and columns exchanged, up to a mirror image. */
int reference_game_opposite(int type);

#endif
