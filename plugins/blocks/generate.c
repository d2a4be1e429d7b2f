#include "blocks/generate.h"

#include "blocks/print.h"
#include "blocks/reader.h"
#include "blocks/world.h"

/* The commands are carried out as they are written, so that the next can be aimed. */
struct generator {
    struct printer *printer;
    const struct chooser *chooser;
    struct world *world;
    uint64_t left; /* How many commands are still to come. */
};

static uint32_t any_block(const struct generator *generator)
{
    return (uint32_t)choose(generator->chooser, 0, world_size(generator->world) - 1);
}

/* One with another on it, if there is any. */
static uint32_t covered_block(const struct generator *generator)
{
    uint32_t block = any_block(generator), size = world_size(generator->world);
    for (uint32_t tried = 1; tried < size && world_above(generator->world, block) == NO_BLOCK;
         tried++)
        block = (block + 1) % size;
    return block;
}

/* One that lies a few places above `block`, or else the top of its stack. */
static uint32_t block_above(const struct generator *generator, uint32_t block)
{
    uint64_t steps = choose(generator->chooser, 1, 3);
    for (; steps > 0 && world_above(generator->world, block) != NO_BLOCK; steps--)
        block = world_above(generator->world, block);
    return block;
}

/* `block`, or else the next that is not in the stack of `other`. */
static uint32_t block_apart(const struct generator *generator, uint32_t block, uint32_t other)
{
    struct world *world = generator->world;
    for (uint32_t tried = 1;
         tried < world_size(world) && world_place(world, block) == world_place(world, other);
         tried++)
        block = (block + 1) % world_size(world);
    return block;
}

/* Once all the blocks are in one stack, no command can change anything. */
static bool may_end_play(const struct world *world, const struct command *command)
{
    uint32_t stacks = 0;
    for (uint32_t place = 0; place < world_size(world) && stacks <= 2; place++)
        stacks += world_bottom(world, place) != NO_BLOCK;
    return stacks == 2 && world_bottom(world, command->a) != NO_BLOCK;
}

static void write_command(struct generator *generator, struct command command)
{
    if (may_end_play(generator->world, &command))
        command.a = block_above(generator, covered_block(generator));
    blocks_print_command(generator->printer, &command);
    printer_char(generator->printer, '\n');
    world_run(generator->world, &command, 1);
    generator->left--;
}

/* Carries a growing pile from block to block. Single commands seldom build tall ones. */
static void write_run(struct generator *generator)
{
    uint32_t size = world_size(generator->world), block = any_block(generator);
    uint64_t length = choose(generator->chooser, 1, size / 2 + 1);
    for (; length > 0 && generator->left > 0; length--, block = (block + 1) % size)
        write_command(generator, (struct command){.a = block, .b = (block + 1) % size});
}

static void write_step(struct generator *generator)
{
    const struct chooser *chooser = generator->chooser;
    uint64_t aim = choose(chooser, 0, 19), verbs = choose(chooser, 0, 3);
    if (aim == 19) {
        write_run(generator);
        return;
    }
    uint32_t one = aim < 6 ? any_block(generator) : covered_block(generator);
    uint32_t other = aim < 11   ? block_apart(generator, any_block(generator), one)
                     : aim < 15 ? block_apart(generator, covered_block(generator), one)
                     : aim < 18 ? block_above(generator, one)
                                : one;
    bool swap = choose_one_in(chooser, 2);
    write_command(generator, (struct command){.a = swap ? other : one,
                                              .b = swap ? one : other,
                                              .move = verbs & 1,
                                              .onto = verbs & 2});
}

bool blocks_write_job(struct printer *printer, const struct chooser *chooser, uint32_t blocks,
                      uint64_t commands)
{
    struct generator generator = {printer, chooser, world_new(blocks, PATH_FAST), commands};
    if (!generator.world)
        return false;
    printer_number(printer, blocks);
    printer_char(printer, '\n');
    while (generator.left > 0 && !printer_failed(printer))
        write_step(&generator);
    printer_text(printer, "quit\n");
    world_free(generator.world);
    return true;
}

enum spoold_status blocks_generate(uint64_t seed, uint64_t size, struct spoold_output *output)
{
    struct chooser chooser = chooser_seeded(&seed);
    uint64_t kind = choose(&chooser, 0, 9);
    uint64_t blocks = kind < 3   ? BLOCKS_CONTEST_MAX
                      : kind < 9 ? choose(&chooser, 11, BLOCKS_CONTEST_MAX)
                                 : choose(&chooser, 1, 10);
    /* Many more commands than blocks would wipe out what an early mistake had left. */
    uint64_t commands = size ? size : choose(&chooser, blocks + 5, 2 * blocks + 5);

    struct printer printer;
    printer_open(&printer, output);
    bool written = blocks_write_job(&printer, &chooser, (uint32_t)blocks, commands);
    printer_close(&printer);
    return written ? SPOOLD_OK : SPOOLD_NO_MEMORY;
}
