/* The formats other than `judge`. */
#include "base/buffer.h"
#include "support/answer.h"
#include "support/unit.h"

/* Lines end in all three ways. */
#define JOB \
    "11\rmove 9 onto 1\r\npile 10 over 1\n\nmove 1 over 10\npile 4 onto 4 move 3 onto 5 quit"

/* The explanation of a world with a tower of `height` on place 0, and `idle` ignored commands. */
static struct answer explain(unsigned blocks, unsigned height, unsigned idle)
{
    SCOPED_BUFFER(job);
    buffer_format(&job, "%u\n", blocks);
    for (unsigned i = 0; i < idle; i++)
        buffer_add_text(&job, "move 0 onto 0\n");
    for (unsigned block = 1; block < height; block++)
        buffer_format(&job, "move %u over 0\n", block);
    buffer_add_text(&job, "quit\n");
    return answer_text(&spoold_plugin, "format=explain", buffer_text(&job));
}

static void assert_explains(struct answer answer, const char *part)
{
    assert_contains(answer.text, part);
    answer_free(&answer);
}

TEST(hdu_has_that_judges_padding)
{
    assert_solves(&spoold_plugin, "format=hdu", JOB,
                  " 0:  0\n 1:  1 9 10\n 2:  2\n 3: \n 4:  4\n 5:  5 3\n 6:  6\n 7:  7\n 8:  8\n"
                  " 9: \n10: \n");
}

TEST(explain_draws_the_towers_and_lists_what_was_ignored)
{
    assert_solves(&spoold_plugin, "format=explain", JOB,
                  "Blocks: 11, towers: 8, tallest: 3\n"
                  "\n"
                  "    10\n"
                  "     9           3\n"
                  "  0  1  2     4  5  6  7  8\n"
                  "---------------------------------\n"
                  "  0  1  2  3  4  5  6  7  8  9 10\n"
                  "\n"
                  "Commands: 5, ignored: 2\n"
                  "  line 5: move 1 over 10: both are in the same stack\n"
                  "  line 6: pile 4 onto 4: both are the same block\n");
}

TEST(explain_draws_only_what_fits_a_screen)
{
    assert_explains(explain(26, 1, 0), "-\n  0  1  2");
    assert_explains(explain(27, 1, 0),
                    "Too large to draw. The towers by place, bottom first:\n  0: 0\n");
    assert_explains(explain(27, 26, 0), "  1\n  0 26\n------\n  0 26\n");
    assert_explains(explain(40, 40, 0), "\n\n 39\n 38\n");
    assert_explains(explain(41, 41, 0), "  0: 0 1 2 3");
}

TEST(explain_cuts_each_list_and_gives_its_total)
{
    assert_explains(explain(1000, 1, 0), "  999: 999\n\nCommands");
    assert_explains(explain(1003, 2, 0), "  1000: 1000\n  ... and 2 more (1002 in all)\n");
    assert_explains(explain(1003, 1003, 0), " 998 999\n    ... and 3 more (1003 in all)\n");
    assert_explains(explain(1, 1, 1004), "  line 1001: move 0 onto 0: both are the same block\n"
                                         "  ... and 4 more (1004 in all)\n");
}

TEST(json_has_the_documented_shape)
{
    assert_solves(&spoold_plugin, "format=json", "1 quit",
                  "{\"blocks\": 1, \"commands\": 0, \"stacks\": [\n  [0]\n"
                  "], \"ignored_total\": 0, \"ignored\": []}\n");
    assert_solves(&spoold_plugin, "format=json",
                  "3\nmove 0 onto 2\npile 2 over 0\nmove 1 onto 1\nquit",
                  "{\"blocks\": 3, \"commands\": 3, \"stacks\": [\n  [],\n  [1],\n  [2, 0]\n"
                  "], \"ignored_total\": 2, \"ignored\": [\n"
                  "  {\"line\": 3, \"command\": \"pile 2 over 0\", \"reason\": \"same_stack\"},\n"
                  "  {\"line\": 4, \"command\": \"move 1 onto 1\", \"reason\": \"same_block\"}\n"
                  "]}\n");
}

TEST(trace_shows_what_each_command_changed)
{
    assert_solves(
        &spoold_plugin, "format=trace",
        "4\nmove 3 onto 1\n\npile 0 over 1 move 0 onto 1\nmove 1 over 2\npile 2 onto 2\nquit\n",
        "Step 1, line 2: move 3 onto 1\n  1: 1 3\n  3:\n"
        "Step 2, line 4: pile 0 over 1\n  0:\n  1: 1 3 0\n"
        "Step 3, line 4: move 0 onto 1\n  ignored: both are in the same stack\n"
        "Step 4, line 5: move 1 over 2\n  0: 0\n  1:\n  2: 2 1\n  3: 3\n"
        "Step 5, line 6: pile 2 onto 2\n  ignored: both are the same block\n"
        "Result\n0: 0\n1:\n2: 2 1\n3: 3\n");
    assert_rejects(&spoold_plugin, "format=trace", "4\nmove 3 onto 1\n", "the end of the file");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(hdu_has_that_judges_padding),
        cmocka_unit_test(explain_draws_the_towers_and_lists_what_was_ignored),
        cmocka_unit_test(explain_draws_only_what_fits_a_screen),
        cmocka_unit_test(explain_cuts_each_list_and_gives_its_total),
        cmocka_unit_test(json_has_the_documented_shape),
        cmocka_unit_test(trace_shows_what_each_command_changed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
