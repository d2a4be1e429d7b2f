/* The blocks and their stacks. A command costs O(log n), amortised, whatever came before it.
 *
 * Blocks are only ever put on other blocks or sent home, so place p is either empty or has block p
 * at its bottom. */
#ifndef BLOCKS_WORLD_H
#define BLOCKS_WORLD_H

#include "blocks/command.h"
#include "scanner/word.h"

#define NO_BLOCK UINT32_MAX

struct world;

/* Every block is in its own place. NULL without memory. */
struct world *world_new(uint32_t blocks, enum path path);
void world_free(struct world *world);

/* Carries out commands whose blocks exist, and marks those that did nothing. */
void world_run(struct world *world, struct command *commands, size_t count);

uint32_t world_size(const struct world *world);

/* The place of the stack that holds a block. */
uint32_t world_place(struct world *world, uint32_t block);

/* These walk a stack upwards, until NO_BLOCK. */
uint32_t world_bottom(const struct world *world, uint32_t place);
uint32_t world_above(const struct world *world, uint32_t block);

#endif
