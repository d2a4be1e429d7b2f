/* The Blocks Problem (UVa 101, HDU 1612): a robot arm stacks numbered blocks. */
#ifndef BLOCKS_BLOCKS_H
#define BLOCKS_BLOCKS_H

#include "vector/path.h"

#include <spoold/plugin.h>

/* The plugin's process() is this with PATH_FAST. PATH_PLAIN reads token by token, and uses the
 * forest from the first command on. */
enum spoold_status blocks_solve(const struct spoold_input *input, struct spoold_output *output,
                                enum path path);

/* Whether the input is one that the contest's statement allows. Reports the first breach. */
bool blocks_check_strict(const struct spoold_input *input, struct spoold_output *output);

int blocks_probe(const char *data, size_t size);

#endif
