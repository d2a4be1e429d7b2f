/* The solver's entry points, for the descriptor and for tests. */
#ifndef STRATEGY_STRATEGY_H
#define STRATEGY_STRATEGY_H

#include "tournament.h"

#include <spoold/plugin.h>

/* The plugin's process(), with the way to play the tournament left to the caller. */
enum spoold_status strategy_solve(const struct spoold_input *input, struct spoold_output *output,
                                  tournament_fn *play);

/* Whether the input is one that the contest's statement allows. Reports the first breach. */
bool strategy_check_strict(const struct spoold_input *input, struct spoold_output *output);

int strategy_probe(const char *data, size_t size);
bool strategy_complete(const char *data, size_t size);

#endif
