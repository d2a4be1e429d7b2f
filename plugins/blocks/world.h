/* The blocks and their stacks. A command costs O(log n), amortised, whatever came before it.
 *
 * Blocks are only ever put on other blocks or sent home, so place p is either empty or has block p
 * at its bottom. */
#ifndef BLOCKS_WORLD_H
#define BLOCKS_WORLD_H

#include "blocks/command.h"
#include "blocks/stacks.h"
#include "scanner/scanner.h"
#include "vector/path.h"

struct world;

/* Every block is in its own place. NULL without memory. */
struct world *world_new(uint32_t blocks, enum path path);
void world_free(struct world *world);

/* Carries out commands whose blocks exist, and marks those that did nothing. */
void world_run(struct world *world, struct command *commands, size_t count);

/* A small world is quicker if it reads the commands itself. This takes any number of sound ones, or
 * none, from between two commands, and reports no error. */
struct tally world_run_text(struct world *world, struct scanner *scanner);

uint32_t world_size(const struct world *world);

/* The place of the stack that holds a block. */
uint32_t world_place(struct world *world, uint32_t block);

/* One stack, or all, until the next call on the world. Each takes time in proportion to what it
 * gives. */
struct stack world_stack(struct world *world, uint32_t place);
const struct stacks *world_stacks(struct world *world);

/* These walk a stack upwards, until NO_BLOCK. */
uint32_t world_bottom(const struct world *world, uint32_t place);
uint32_t world_above(const struct world *world, uint32_t block);

#endif
