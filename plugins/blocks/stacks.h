/* The stacks of a world: as the linked lists that commands change, and in one array for reading. */
#ifndef BLOCKS_STACKS_H
#define BLOCKS_STACKS_H

#include <stdint.h>

#define NO_BLOCK UINT32_MAX

struct block {
    uint32_t below; /* For a block on the table, the number of blocks. */
    uint32_t above; /* Or NO_BLOCK. */
    uint32_t place; /* Stale once the forest has taken over. */
    uint32_t top;   /* Of the stack, while this block is at its bottom. */
};

struct stacks {
    uint32_t size;    /* How many blocks there are, and how many places. */
    uint32_t *blocks; /* Place after place, bottom first. */
    uint32_t *starts; /* Where each place starts among them, and then their end. */
    uint32_t *links;  /* Room for stacks_fill(), as large as `blocks`. */
};

/* Of one place, bottom first. */
struct stack {
    const uint32_t *blocks;
    uint32_t height;
};

/* Fills the arrays from the lists. */
void stacks_fill(const struct stacks *stacks, const struct block *lists);

static inline struct stack stacks_at(const struct stacks *stacks, uint32_t place)
{
    uint32_t start = stacks->starts[place];
    return (struct stack){stacks->blocks + start, stacks->starts[place + 1] - start};
}

#endif
