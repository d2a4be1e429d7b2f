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

/* The type that is this one with rows and columns exchanged, up to a mirror image. */
int reference_game_opposite(int type);

#endif
