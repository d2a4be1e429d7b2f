/* Game (HDU 4023): Domineering on a heap of four-cell boards. */
#ifndef GAME_GAME_H
#define GAME_GAME_H

#include "vector/path.h"

#include <spoold/plugin.h>

/* The plugin's process() is this with PATH_FAST. */
enum spoold_status game_solve(const struct spoold_input *input, struct spoold_output *output,
                              enum path path);

/* Whether the input is one that the contest's statement allows. Reports the first breach. */
bool game_check_strict(const struct spoold_input *input, struct spoold_output *output);

int game_probe(const char *data, size_t size);
bool game_complete(const char *data, size_t size);

#endif
