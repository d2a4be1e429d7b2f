/* The fast paths at each width of vector: that they take what they should, and nothing else. */
#include "blocks/fast.h"

#include "base/buffer.h"
#include "base/memory.h"
#include "blocks/blocks.h"
#include "blocks/judge.h"
#include "blocks/reader.h"
#include "blocks/reference.h"
#include "blocks/world.h"
#include "scanner/forms.h"
#include "support/random.h"
#include "support/unit.h"

#include <ctype.h>

#define BEHIND "8 bytes " /* The fast paths stay clear of the start of a file, */
#define AHEAD 64          /* and of its end. */

static const enum path fast_paths[] = {PATH_NARROW, PATH_FAST};

static void add_token(struct buffer *text, struct random *random, const char *token)
{
    for (; *token; token++)
        buffer_format(text, "%c", random_below(random, 4) ? *token : toupper(*token));
    for (uint32_t count = 1 + random_below(random, 8) / 3; count > 0; count--)
        buffer_format(text, "%c", " \t\r\n,;\""[random_below(random, 7)]);
}

/* Returns where the command starts. */
static size_t add_command(struct buffer *text, struct random *random, uint32_t blocks,
                          struct reference_command *command)
{
    *command = (struct reference_command){.a = random_below(random, blocks),
                                          .b = random_below(random, blocks),
                                          .move = random_below(random, 2 + blocks % 8 * 4) == 0,
                                          .onto = random_below(random, 2 + blocks % 8 * 4) == 0};
    size_t start = text->size;
    add_token(text, random, command->move ? "move" : "pile");
    buffer_format(text, "%0*u", (int)random_below(random, 8), command->a);
    add_token(text, random, "");
    add_token(text, random, command->onto ? "onto" : "over");
    buffer_format(text, "%u", command->b);
    add_token(text, random, "");
    return start;
}

static struct scanner finish(struct buffer *text)
{
    buffer_format(text, "%*s", AHEAD, "");
    return (struct scanner){
        .start = text->data, .at = text->data + strlen(BEHIND), .end = text->data + text->size};
}

TEST(the_reader_takes_every_spacing_case_and_width)
{
    enum { COUNT = 200 };
    struct random random = {1};
    for (uint32_t round = 0; round < 40; round++) {
        uint32_t blocks = BLOCKS_MAX >> round / 2;
        struct reference_command written[COUNT];
        size_t starts[COUNT];
        SCOPED_BUFFER(text);
        buffer_add_text(&text, BEHIND);
        for (size_t i = 0; i < COUNT; i++)
            starts[i] = add_command(&text, &random, blocks, &written[i]);

        struct scanner scanner = finish(&text);
        struct command read[BLOCKS_BATCH];
        blocks_fast_fn *read_fast = VECTOR_CHOOSE(fast_paths[round % 2], blocks_read_fast);
        assert_int_equal(read_fast(&scanner, blocks, read, BLOCKS_BATCH), COUNT);
        for (size_t i = 0; i < COUNT; i++) {
            assert_ptr_equal(read[i].source, text.data + starts[i]);
            assert_true(read[i].a == written[i].a && read[i].b == written[i].b);
            assert_true(read[i].move == written[i].move && read[i].onto == written[i].onto);
        }
    }
}

TEST(a_small_world_reads_its_commands_and_agrees_with_the_reference)
{
    enum { COUNT = 1500 };
    struct random random = {1};
    for (uint32_t round = 0; round < 2 * 33; round++) {
        uint32_t blocks = 1 + round / 2;
        struct reference_command written[COUNT];
        SCOPED_BUFFER(text);
        buffer_add_text(&text, BEHIND);
        for (size_t i = 0; i < COUNT; i++)
            add_command(&text, &random, blocks, &written[i]);

        struct scanner scanner = finish(&text);
        struct world *world = world_new(blocks, fast_paths[round % 2]);
        struct tally tally = world_run_text(world, &scanner);
        assert_true(blocks <= 32 ? tally.commands > COUNT - 8 : tally.commands == 0);

        /* The lists must be fit to go on with. */
        size_t ignored = tally.ignored;
        for (const struct reference_command *next = written + tally.commands;
             next < written + COUNT; next++) {
            struct command command = {
                .a = next->a, .b = next->b, .move = next->move, .onto = next->onto};
            world_run(world, &command, 1);
            ignored += command.ignored;
        }
        char *expected = reference_blocks(blocks, written, COUNT);
        assert_world_is(world, expected);
        for (size_t i = 0; i < COUNT; i++)
            ignored -= written[i].ignored;
        assert_int_equal(ignored, 0);
        world_free(world);
        free(expected);
    }
}

DEFINE_PATHS(blocks_solve);

TEST(the_paths_agree_on_damage)
{
    SCOPED_BUFFER(job);
    buffer_format(
        &job,
        "20\nmove 0 onto 1\nmove 9 onto 10\nPILE 10 OVER 19\r\npile 0000012 onto 0000003\r"
        "\"pile\";\"7\",,over\t 8\nmove 000000001 over 00000002 Move 3 Over 12\n"
        "move 1 onto 1\n\npile 5 over 6\nmove 2 over 19\nmove 4 onto 2\nquit\n%*s",
        AHEAD, "");
    assert_paths_agree_near(&spoold_plugin, &paths, "format=json", "", buffer_text(&job));
}

TEST(the_paths_agree_on_damage_that_a_small_world_meets)
{
    SCOPED_BUFFER(head);
    buffer_add_text(&head, "20\n");
    for (int i = 0; i < BLOCKS_BATCH; i++)
        buffer_format(&head, "pile %d over %d\n", i % 20, i % 7);
    SCOPED_BUFFER(rest);
    for (int i = 0; i < 9; i++)
        buffer_format(&rest, "%s %d onto %d\n", i % 2 ? "move" : "pile", 19 - i, i);
    buffer_format(&rest, "quit\n%*s", AHEAD - 5, "");
    assert_paths_agree_near(&spoold_plugin, &paths, "", buffer_text(&head), buffer_text(&rest));
}

TEST(the_paths_agree_on_the_totals_of_a_long_job)
{
    struct random random = {1};
    SCOPED_BUFFER(job);
    buffer_add_text(&job, "5\n");
    for (int i = 1; i < 20000; i++) {
        add_command(&job, &random, 5, &(struct reference_command){0});
        buffer_add_text(&job, i % 1500 ? "" : "\u00a0");
    }
    buffer_add_text(&job, "quit");
    assert_paths_agree(&spoold_plugin, &paths, "format=json", buffer_text(&job), job.size);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_reader_takes_every_spacing_case_and_width),
        cmocka_unit_test(a_small_world_reads_its_commands_and_agrees_with_the_reference),
        cmocka_unit_test(the_paths_agree_on_damage),
        cmocka_unit_test(the_paths_agree_on_damage_that_a_small_world_meets),
        cmocka_unit_test(the_paths_agree_on_the_totals_of_a_long_job),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
