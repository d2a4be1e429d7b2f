/* A stack is a linked list, so moving a pile is O(1), and sending blocks home is paid for by the
 * commands that stacked them. What is hard is to know which stack a block is in.
 *
 * At first each block carries its place as a label, and a moved pile is labelled anew. Nothing is
 * faster for low piles, but tall ones would make it quadratic. So labelling has an allowance, and
 * when that is spent the forest takes over for the rest of the job. */
#include "blocks/world.h"

#include "blocks/forest.h"

#include <stdlib.h>

#define LOW_PILE 32  /* Labelling this many blocks costs about as much as asking the forest. */
#define LOOK_AHEAD 8 /* How many commands early their blocks are fetched from memory. */

struct block {
    uint32_t below, above;
    uint32_t place; /* Stale once the forest has taken over. */
    uint32_t top;   /* Of the stack, while this block is at its bottom. */
};

struct world {
    struct forest forest;
    int32_t allowance; /* For labels beyond LOW_PILE in a pile. Negative: the forest is in use. */
    uint32_t size;
    struct block blocks[]; /* And one more: the table, which is below each stack. */
};

static struct block at_home(const struct world *world, uint32_t block)
{
    return (struct block){.below = world->size, .above = NO_BLOCK, .place = block, .top = block};
}

static bool uses_forest(const struct world *world)
{
    return world->allowance < 0;
}

static void plant_forest(struct world *world)
{
    for (uint32_t block = 0; block < world->size; block++)
        if (world->blocks[block].above != NO_BLOCK)
            forest_join(&world->forest, block, world->blocks[block].above);
}

static void label_pile(struct world *world, uint32_t block, uint32_t place)
{
    int32_t height = 0;
    for (; block != NO_BLOCK; block = world->blocks[block].above, height++)
        world->blocks[block].place = place;
    if (height > LOW_PILE) {
        world->allowance -= height - LOW_PILE;
        if (uses_forest(world))
            plant_forest(world);
    }
}

static inline uint32_t place_of(struct world *world, uint32_t block)
{
    return uses_forest(world) ? forest_bottom(&world->forest, block) : world->blocks[block].place;
}

static inline void uncover_if(bool wanted, struct world *world, uint32_t block, uint32_t place)
{
    /* One branch, seldom taken, in place of two that no processor can predict. */
    static const uint32_t masks[] = {[false] = NO_BLOCK, [true] = 0};
    uint32_t next = world->blocks[block].above | masks[wanted];
    if (next == NO_BLOCK)
        return;
    world->blocks[block].above = NO_BLOCK;
    world->blocks[place].top = block;
    do {
        uint32_t leaving = next;
        next = world->blocks[leaving].above;
        world->blocks[leaving] = at_home(world, leaving);
        if (uses_forest(world))
            forest_cut(&world->forest, leaving);
    } while (next != NO_BLOCK);
}

/* Puts `block`, with all above it, on top of another stack. */
static void carry(struct world *world, uint32_t block, uint32_t from, uint32_t to)
{
    uint32_t below = world->blocks[block].below, landing = world->blocks[to].top;
    world->blocks[to].top = world->blocks[from].top;
    world->blocks[from].top = below;
    world->blocks[below].above = NO_BLOCK;
    world->blocks[landing].above = block;
    world->blocks[block].below = landing;

    if (uses_forest(world)) {
        forest_cut(&world->forest, block);
        forest_join(&world->forest, landing, block);
    } else {
        label_pile(world, block, to);
    }
}

static bool obey(struct world *world, const struct command *command)
{
    uint32_t from = place_of(world, command->a), to = place_of(world, command->b);
    if (from == to)
        return false;
    uncover_if(command->move, world, command->a, from);
    uncover_if(command->onto, world, command->b, to);
    carry(world, command->a, from, to);
    return true;
}

struct world *world_new(uint32_t blocks, enum path path)
{
    struct world *world = malloc(sizeof *world + (blocks + 1) * sizeof *world->blocks);
    if (!world || !forest_open(&world->forest, blocks)) {
        free(world);
        return NULL;
    }
    world->allowance = path == PATH_FAST ? (int32_t)blocks : -1;
    world->size = blocks;
    for (uint32_t block = 0; block < blocks; block++)
        world->blocks[block] = at_home(world, block);
    return world;
}

void world_free(struct world *world)
{
    forest_close(&world->forest);
    free(world);
}

void world_run(struct world *world, struct command *commands, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (i + LOOK_AHEAD < count) {
            __builtin_prefetch(&world->blocks[commands[i + LOOK_AHEAD].a]);
            __builtin_prefetch(&world->blocks[commands[i + LOOK_AHEAD].b]);
        }
        commands[i].ignored = !obey(world, &commands[i]);
    }
}

uint32_t world_size(const struct world *world)
{
    return world->size;
}

uint32_t world_place(struct world *world, uint32_t block)
{
    return place_of(world, block);
}

uint32_t world_bottom(const struct world *world, uint32_t place)
{
    return world->blocks[place].below == world->size ? place : NO_BLOCK;
}

uint32_t world_above(const struct world *world, uint32_t block)
{
    return world->blocks[block].above;
}
