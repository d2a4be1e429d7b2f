/* Tells which stack a block is in while piles of any height are cut and joined, in O(log n)
 * amortised for each call. Each stack is a splay tree of its blocks, ordered from the bottom up. */
#ifndef BLOCKS_FOREST_H
#define BLOCKS_FOREST_H

#include "blocks/stacks.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct forest {
    struct forest_node *nodes;
    size_t size; /* In bytes. */
};

/* Every block stands alone. False without memory. */
bool forest_open(struct forest *forest, uint32_t blocks);
void forest_close(struct forest *forest);

/* Makes a stack of blocks that stand alone. */
void forest_plant(struct forest *forest, struct stack stack);

/* The lowest block of the stack that holds `block`. */
uint32_t forest_bottom(struct forest *forest, uint32_t block);

/* Makes `block`, with all above it, a stack of its own. */
void forest_cut(struct forest *forest, uint32_t block);

/* Puts the stack whose lowest block is `bottom` on the one whose highest is `top`. */
void forest_join(struct forest *forest, uint32_t top, uint32_t bottom);

#endif
