/* The three formats, written a second time from the manual. They share no code with the solver:
 * the values are the manual's table, and a heap is played out, not judged by a formula. */
#ifndef TESTS_GAME_EXPLANATION_H
#define TESTS_GAME_EXPLANATION_H

#include "game/reference.h"

#include <stddef.h>

/* The caller frees it. `counts` has REFERENCE_TYPES numbers for each case. */
char *reference_game_judge(const uint64_t *counts, size_t cases);
char *reference_game_json(const uint64_t *counts, size_t cases);
char *reference_game_explain(const uint64_t *counts, size_t cases);

#endif
