/* The world, by labels, by the forest and across the change, against the reference. */
#include "blocks/world.h"

#include "base/buffer.h"
#include "base/memory.h"
#include "blocks/judge.h"
#include "blocks/reference.h"
#include "support/answer.h"
#include "support/failing_allocator.h"
#include "support/random.h"
#include "support/unit.h"

#define COMMANDS 1500

static void compare(uint32_t blocks, struct reference_command *commands, enum path path)
{
    char *expected = reference_blocks(blocks, commands, COMMANDS);
    struct world *world = world_new(blocks, path);
    for (const struct reference_command *next = commands; next < commands + COMMANDS; next++) {
        struct command command = {
            .a = next->a, .b = next->b, .move = next->move, .onto = next->onto};
        world_run(world, &command, 1);
        assert_int_equal(command.ignored, next->ignored);
    }
    assert_world_is(world, expected);
    world_free(world);
    free(expected);
}

static void compare_as_text(uint32_t blocks, struct reference_command *commands)
{
    SCOPED_BUFFER(job);
    buffer_format(&job, "%u\n", blocks);
    for (const struct reference_command *next = commands; next < commands + COMMANDS; next++)
        buffer_format(&job, "%s %u %s %u\n", next->move ? "move" : "pile", next->a,
                      next->onto ? "onto" : "over", next->b);
    buffer_add_text(&job, "quit\n");
    char *expected = reference_blocks(blocks, commands, COMMANDS);
    assert_solves(&spoold_plugin, "", buffer_text(&job), expected);
    free(expected);
}

TEST(random_jobs_agree_with_the_reference)
{
    struct random random = {1};
    for (int round = 0; round < 150; round++) {
        uint32_t blocks = 1 + random_below(&random, round % 2 ? 25 : 300);
        /* The rarer uncovering is, the taller the piles, and the sooner the forest takes over. */
        uint32_t rarity = 2u << random_below(&random, 8);
        struct reference_command commands[COMMANDS];
        for (size_t i = 0; i < COMMANDS; i++) {
            commands[i].a = random_below(&random, blocks);
            commands[i].b = random_below(&random, blocks);
            commands[i].move = random_below(&random, rarity) == 0;
            commands[i].onto = random_below(&random, rarity) == 0;
        }
        compare(blocks, commands, PATH_FAST);
        compare(blocks, commands, PATH_PLAIN);
        compare_as_text(blocks, commands);
    }
}

static void pile_over(struct world *world, uint32_t a, uint32_t b)
{
    struct command command = {.a = a, .b = b};
    world_run(world, &command, 1);
    assert_false(command.ignored);
}

/* Its commands look ahead, and its stacks are copied in more pieces than are followed at once. */
TEST(a_large_world_agrees_with_the_reference)
{
    enum { BLOCKS = 40000, USED = 3000, COUNT = 5000 };
    struct random random = {1};
    struct reference_command *written = memory_zeroed(COUNT * sizeof *written);
    struct command *commands = memory_zeroed(COUNT * sizeof *commands);
    for (size_t i = 0; i < COUNT; i++) {
        written[i].a = commands[i].a = random_below(&random, USED);
        written[i].b = commands[i].b = random_below(&random, i % 2 ? USED : 100);
        written[i].move = commands[i].move = random_below(&random, 20) == 0;
    }
    char *expected = reference_blocks(BLOCKS, written, COUNT);
    struct world *world = world_new(BLOCKS, PATH_FAST);
    world_run(world, commands, COUNT);
    assert_world_is(world, expected);
    world_free(world);
    free(expected);
    free(commands);
    free(written);
}

/* Block by block this is 10^11 steps, and with a recursive tree it overflows the stack. */
TEST(the_tallest_pile_can_be_carried_about)
{
    enum { BLOCKS = 1000000, CARRIES = 100000 };
    struct world *world = world_new(BLOCKS, PATH_FAST);
    for (uint32_t block = 3; block < BLOCKS; block++)
        pile_over(world, block, 2);
    for (uint32_t i = 0; i < CARRIES; i++)
        pile_over(world, 3 + i, i % 2);

    /* Each carry left one block behind, and the last took the rest to place 1. */
    uint32_t block = 1;
    for (uint32_t next = 4; next < BLOCKS; next += next < 2 + CARRIES ? 2 : 1) {
        block = world_above(world, block);
        assert_int_equal(block, next);
    }
    assert_int_equal(world_above(world, block), NO_BLOCK);
    world_free(world);
}

/* A tower built from the bottom up is a tree as deep as it is tall, until questions flatten it. */
TEST(the_tallest_tower_can_be_asked_about_again_and_again)
{
    enum { BLOCKS = 500000 };
    struct world *world = world_new(BLOCKS, PATH_PLAIN);
    for (uint32_t block = 1; block < BLOCKS; block++)
        pile_over(world, block, block - 1);
    for (int i = 0; i < 100000; i++) {
        struct command command = {.a = BLOCKS - 1, .b = BLOCKS - 2};
        world_run(world, &command, 1);
        assert_true(command.ignored);
    }
    world_free(world);
}

TEST(a_lack_of_memory_is_reported)
{
    struct spoold_plugin plugin = spoold_plugin;
    size_t nth = 0;
    for (bool failed = true; failed;) {
        plugin.process = allocator_wrap(spoold_plugin.process, ++nth);
        struct answer answer = answer_text(&plugin, "", "1000 quit");
        failed = allocator_disarm();
        assert_int_equal(answer.verdict, failed ? VERDICT_NO_MEMORY : VERDICT_SOLVED);
        answer_free(&answer);
    }
    assert_true(nth > 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_jobs_agree_with_the_reference),
        cmocka_unit_test(a_large_world_agrees_with_the_reference),
        cmocka_unit_test(the_tallest_pile_can_be_carried_about),
        cmocka_unit_test(the_tallest_tower_can_be_asked_about_again_and_again),
        cmocka_unit_test(a_lack_of_memory_is_reported),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
