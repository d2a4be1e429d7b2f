/* To follow one list through a large world is to wait for memory at every block. So the stacks are
 * cut into pieces, and many pieces are followed at once: first to measure them, which tells where
 * each belongs, and then to copy them there.
 *
 * A piece starts at the bottom of each stack, and at each block whose number is a cut. */
#include "blocks/stacks.h"

#include <stdbool.h>
#include <stddef.h>

/* A link is the block above, or NO_LINK, with a flag. It takes a quarter of a block's cache. */
#define BOTTOM ((uint32_t)1 << 31)
#define NO_LINK (NO_BLOCK & ~BOTTOM)

#define CUT_EVERY 128
#define AT_ONCE 128

/* A piece's first block is its index in the arrays, which meanwhile hold other things. */
enum pass {
    MEASURE, /* Leaves its length in `starts`, and the block above it in `blocks`. */
    COPY     /* Finds in `starts` where it belongs. */
};

struct cursor {
    uint32_t first, block;
    uint32_t index; /* Within the piece, or within all the blocks. */
};

/* True of NO_LINK too. */
static bool is_cut(uint32_t block)
{
    return block % CUT_EVERY == NO_LINK % CUT_EVERY;
}

static bool is_bottom(const struct stacks *stacks, uint32_t block)
{
    return stacks->links[block] & BOTTOM;
}

/* Moves each cursor up one block, and returns how many are left. One that has finished is written
 * and then overwritten: a branch here would be unpredictable. */
static inline size_t step(const struct stacks *stacks, enum pass pass, struct cursor *cursors,
                          size_t count)
{
    size_t left = 0;
    for (size_t i = 0; i < count; i++) {
        struct cursor cursor = cursors[i];
        uint32_t above = stacks->links[cursor.block] & ~BOTTOM, goes_on = !is_cut(above);
        if (pass == MEASURE) {
            stacks->starts[cursor.first] = cursor.index + 1;
            stacks->blocks[cursor.first] = above;
        } else {
            stacks->blocks[cursor.index] = cursor.block;
        }
        __builtin_prefetch(&stacks->links[above & -goes_on]);
        cursors[left] = (struct cursor){cursor.first, above, cursor.index + 1};
        left += goes_on;
    }
    return left;
}

static inline void follow_pieces(const struct stacks *stacks, enum pass pass)
{
    struct cursor cursors[AT_ONCE];
    size_t count = 0;
    for (uint32_t block = 0; block < stacks->size || count > 0;) {
        for (; block < stacks->size && count < AT_ONCE; block++) {
            cursors[count] =
                (struct cursor){block, block, pass == COPY ? stacks->starts[block] : 0};
            count += (unsigned)is_cut(block) | is_bottom(stacks, block);
        }
        count = step(stacks, pass, cursors, count);
    }
}

static void place_pieces(const struct stacks *stacks)
{
    for (uint32_t place = 0, start = 0; place < stacks->size; place++) {
        uint32_t first = is_bottom(stacks, place) ? place : NO_LINK;
        for (; first != NO_LINK; first = stacks->blocks[first]) {
            uint32_t length = stacks->starts[first];
            stacks->starts[first] = start;
            start += length;
        }
    }
}

void stacks_fill(const struct stacks *stacks, const struct block *lists)
{
    for (uint32_t block = 0, size = stacks->size; block < size; block++)
        stacks->links[block] =
            (lists[block].above & ~BOTTOM) | (lists[block].below == size ? BOTTOM : 0);
    follow_pieces(stacks, MEASURE);
    place_pieces(stacks);
    follow_pieces(stacks, COPY);

    /* An empty place starts where the next one does. */
    uint32_t start = stacks->starts[stacks->size] = stacks->size;
    for (uint32_t place = stacks->size; place-- > 0;) {
        uint32_t own = stacks->starts[place];
        stacks->starts[place] = start = is_bottom(stacks, place) ? own : start;
    }
}
