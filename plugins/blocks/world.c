/* A stack is a linked list, so moving a pile is O(1), and sending blocks home is paid for by the
 * commands that stacked them. What is hard is to know which stack a block is in.
 *
 * At first each block carries its place as a label, and a moved pile is labelled anew. Nothing is
 * faster for low piles, but tall ones would make it quadratic. So labelling has an allowance, and
 * when that is spent the forest takes over for the rest of the job. */
#include "blocks/world.h"

#include "blocks/forest.h"
#include "blocks/pages.h"
#include "blocks/small.h"

#include <sys/param.h>

#define LOW_PILE 32 /* Labelling this many blocks costs about as much as asking the forest. */

/* The allowance is a label for each block. But in a large world each label waits for memory, and
 * this many cost about as much as planting the largest forest. */
#define MOST_ALLOWANCE 65536

/* A world of up to this many blocks stays in the processor's near caches. */
#define CACHED_BLOCKS 30000

/* How many commands ahead each step of fetch_ahead() is. */
enum { FIRST_STEP = 32, SECOND_STEP = 18, THIRD_STEP = 8 };

struct world {
    struct forest forest;
    struct stacks stacks; /* Filled only when it is asked for. Its arrays follow `blocks`. */
    int32_t allowance; /* For labels beyond LOW_PILE in a pile. Negative: the forest is in use. */
    uint32_t size;
    enum path path;
    /* And one more: the table, which is below each stack. Aligned, none spans two cache lines. */
    _Alignas(sizeof(struct block)) struct block blocks[];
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
    const struct stacks *stacks = world_stacks(world);
    for (uint32_t place = 0; place < world->size; place++)
        forest_plant(&world->forest, stacks_at(stacks, place));
}

static void label_pile(struct world *world, uint32_t block, uint32_t place)
{
    for (uint32_t height = 0; block != NO_BLOCK; block = world->blocks[block].above) {
        if (++height > LOW_PILE && --world->allowance < 0) {
            plant_forest(world);
            return;
        }
        world->blocks[block].place = place;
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

static void pack(const struct world *world, struct small_world *small)
{
    for (uint32_t place = 0; place < world->size; place++) {
        if (world_bottom(world, place) == NO_BLOCK)
            continue;
        int8_t depth = 0;
        for (uint32_t block = world->blocks[place].top; block != world->size;
             block = world->blocks[block].below) {
            small->place[block] = (int8_t)place;
            small->depth[block] = depth++;
        }
    }
}

static void unpack(struct world *world, const struct small_world *small)
{
    uint8_t stacks[SMALL_BLOCKS][SMALL_BLOCKS]; /* By place and depth. */
    for (uint32_t block = 0; block < world->size; block++)
        stacks[small->place[block]][small->depth[block]] = (uint8_t)block;
    for (uint32_t block = 0; block < world->size; block++) {
        uint32_t place = (uint8_t)small->place[block], depth = (uint8_t)small->depth[block];
        const uint8_t *stack = stacks[place];
        world->blocks[block] =
            (struct block){.below = block == place ? world->size : stack[depth + 1],
                           .above = depth == 0 ? NO_BLOCK : stack[depth - 1],
                           .place = place,
                           .top = stack[0]};
    }
}

static size_t size_in_bytes(size_t blocks)
{
    return sizeof(struct world) + (blocks + 1) * sizeof(struct block) +
           (3 * blocks + 1) * sizeof(uint32_t);
}

struct world *world_new(uint32_t blocks, enum path path)
{
    struct world *world = pages_new(size_in_bytes(blocks));
    if (!world)
        return NULL;
    if (!forest_open(&world->forest, blocks)) {
        pages_free(world, size_in_bytes(blocks));
        return NULL;
    }
    uint32_t *array = (void *)&world->blocks[blocks + 1];
    world->stacks = (struct stacks){.size = blocks,
                                    .blocks = array,
                                    .links = array + blocks,
                                    .starts = array + 2 * (size_t)blocks};
    world->allowance = path == PATH_PLAIN ? -1 : (int32_t)MIN(blocks, MOST_ALLOWANCE);
    world->path = path;
    world->size = blocks;
    for (uint32_t block = 0; block <= blocks; block++)
        world->blocks[block] = at_home(world, block);
    return world;
}

void world_free(struct world *world)
{
    forest_close(&world->forest);
    pages_free(world, size_in_bytes(world->size));
}

static inline const struct block *block_above(const struct world *world, const struct block *block)
{
    return &world->blocks[block->above != NO_BLOCK ? block->above : world->size];
}

/* Fetches from memory what later commands will probably touch, one link further at each step. gcc
 * drops a call of a function that only prefetches. */
__attribute__((always_inline)) static inline void
fetch_ahead(const struct world *world, const struct command *next, size_t left)
{
    const struct block *blocks = world->blocks;
    if (left > FIRST_STEP) {
        __builtin_prefetch(&blocks[next[FIRST_STEP].a]);
        __builtin_prefetch(&blocks[next[FIRST_STEP].b]);
    }
    if (left > SECOND_STEP) {
        const struct block *a = &blocks[next[SECOND_STEP].a], *b = &blocks[next[SECOND_STEP].b];
        __builtin_prefetch(&blocks[a->place]);
        __builtin_prefetch(&blocks[b->place]);
        __builtin_prefetch(&blocks[a->below]);
        __builtin_prefetch(block_above(world, a));
        __builtin_prefetch(block_above(world, b));
    }
    if (left > THIRD_STEP) {
        const struct block *a = &blocks[next[THIRD_STEP].a], *b = &blocks[next[THIRD_STEP].b];
        __builtin_prefetch(block_above(world, block_above(world, a)));
        __builtin_prefetch(block_above(world, block_above(world, b)));
    }
}

void world_run(struct world *world, struct command *commands, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (world->size > CACHED_BLOCKS)
            fetch_ahead(world, &commands[i], count - i);
        commands[i].ignored = !obey(world, &commands[i]);
    }
}

struct tally world_run_text(struct world *world, struct scanner *scanner)
{
    if (world->size > SMALL_BLOCKS || uses_forest(world))
        return (struct tally){0};
    struct small_world small = {0};
    pack(world, &small);
    struct tally tally = VECTOR_CHOOSE(world->path, small_run)(&small, scanner, world->size);
    unpack(world, &small);
    return tally;
}

uint32_t world_size(const struct world *world)
{
    return world->size;
}

uint32_t world_place(struct world *world, uint32_t block)
{
    return place_of(world, block);
}

struct stack world_stack(struct world *world, uint32_t place)
{
    struct stack stack = {.blocks = world->stacks.blocks};
    for (uint32_t block = world_bottom(world, place); block != NO_BLOCK;
         block = world_above(world, block))
        world->stacks.blocks[stack.height++] = block;
    return stack;
}

const struct stacks *world_stacks(struct world *world)
{
    stacks_fill(&world->stacks, world->blocks);
    return &world->stacks;
}

uint32_t world_bottom(const struct world *world, uint32_t place)
{
    return world->blocks[place].below == world->size ? place : NO_BLOCK;
}

uint32_t world_above(const struct world *world, uint32_t block)
{
    return world->blocks[block].above;
}
