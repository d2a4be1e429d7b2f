/* The formats other than `judge`, and how values are written. */
#include "base/buffer.h"
#include "game/explanation.h"
#include "host/host.h"
#include "support/answer.h"
#include "support/random.h"
#include "support/unit.h"

#include <stdlib.h>

#define JOB "2\n0 0 0 0 0 0 1 0 0 0 0 0 0 0 1\n0 0 0 0 0 0 0 0 1 0 0 0 0 0 0\n"

static void assert_value(const char *counts, const char *value)
{
    SCOPED_BUFFER(job);
    SCOPED_BUFFER(line);
    buffer_format(&job, "1\n%s\n", counts);
    buffer_format(&line, "\n  value: %s\n", value);
    struct answer answer = answer_text(&spoold_plugin, "format=explain", buffer_text(&job));
    assert_contains(answer.text, buffer_text(&line));
    answer_free(&answer);
}

static void write_empty_heaps(struct buffer *job, int cases)
{
    buffer_format(job, "%d\n", cases);
    for (int i = 0; i < cases; i++)
        buffer_add_text(job, "0 0 0 0 0 0 0 0 0 0 0 0 0 0 0\n");
}

TEST(values_are_canonical)
{
    assert_value("0 0 0 0 0 0 0 0 0 0 0 0 0 0 0", "0");
    assert_value("0 0 0 0 0 0 0 0 0 0 1 0 0 0 0", "*");
    assert_value("0 1 0 0 0 0 1 0 0 0 0 1 0 0 0", "-3/2*");
    assert_value("0 0 1 0 0 0 0 0 0 0 0 0 0 0 0", "{0|-1}");
    assert_value("0 0 0 0 1 0 0 0 0 0 0 0 1 0 0", "{1*|*}");
    assert_value("0 0 0 0 0 0 0 0 0 0 0 0 0 0 3", "{1|-1}");
    assert_value("0 0 0 0 0 1 0 0 0 0 0 0 0 0 1", "{{2|1}|{0|-1}}");
}

TEST(the_largest_values_are_exact)
{
    assert_value("1000000000000000 0 0 0 1000000000000000 1000000000000000 1000000000000000 "
                 "999999999999999 0 0 0 0 0 0 0",
                 "7999999999999999/2");
}

TEST(explain_gives_values_and_winning_moves)
{
    assert_solves(&spoold_plugin, "format=explain", JOB,
                  "Case #1: Alice\n"
                  "  type 7 (.#|.#|..): 1 x 1/2 = 1/2, so far 1/2\n"
                  "  type 15 (..|..): 1 x {1|-1} = {1|-1}, so far {3/2|-1/2}\n"
                  "  value: {3/2|-1/2}\n"
                  "  winning move: on a board of type 15 (..|..), rows 1 and 2 of column 1\n"
                  "  value after it: 3/2\n"
                  "Case #2: Bob\n"
                  "  type 9 (...|.##): 1 x -1/2 = -1/2, so far -1/2\n"
                  "  value: -1/2\n"
                  "  if Alice plays on a board of type 9 (...|.##), rows 1 and 2 of column 1\n"
                  "    Bob answers on the same board, columns 2 and 3 of row 1, leaving 0\n"
                  "Cases: 2, won by Alice: 1, by Bob: 1\n");
}

TEST(explain_cuts_its_list_and_gives_the_total)
{
    SCOPED_BUFFER(job);
    write_empty_heaps(&job, 1002);
    struct answer answer = answer_text(&spoold_plugin, "format=explain", buffer_text(&job));
    assert_contains(answer.text, "Case #1000: Bob\n  value: 0\n  Alice has no move\n"
                                 "... and 2 more (1002 in all)\n"
                                 "Cases: 1002, won by Alice: 0, by Bob: 1002\n");
    answer_free(&answer);
}

TEST(json_has_the_documented_shape)
{
    assert_solves(&spoold_plugin, "format=json", "0", "{\"cases\": [\n]}\n");
    assert_solves(&spoold_plugin, "format=json", JOB,
                  "{\"cases\": [\n"
                  "  {\"case\": 1, \"winner\": \"Alice\", \"value\": \"{3/2|-1/2}\", \"move\": "
                  "{\"type\": 15, \"board\": \"..|..\", \"row\": 1, \"column\": 1}},\n"
                  "  {\"case\": 2, \"winner\": \"Bob\", \"value\": \"-1/2\", \"move\": null}\n"
                  "]}\n");
}

TEST(a_result_past_its_limit_fails_the_job)
{
    SCOPED_BUFFER(job);
    write_empty_heaps(&job, 10000);
    struct host host;
    struct problem problem;
    assert_true(host_open(&host, 1 << 20, 1000, &problem));
    assert_true(host_attach(&host, &spoold_plugin, "", &problem));
    assert_int_equal(host_solve(&host, job.data, job.size), VERDICT_OUTPUT_TOO_LARGE);
    host_close(&host);
}

TEST(explain_is_the_references_on_random_heaps)
{
    struct random random = {1};
    for (int trial = 0; trial < 500; trial++) {
        uint64_t counts[REFERENCE_TYPES];
        SCOPED_BUFFER(job);
        buffer_add_text(&job, "1");
        for (int type = 0; type < REFERENCE_TYPES; type++) {
            counts[type] = random_below(&random, type < 2 ? 2 : 4);
            buffer_format(&job, " %u", (unsigned)counts[type]);
        }
        char *expected = reference_game_explain(counts, 1);
        assert_solves(&spoold_plugin, "format=explain", buffer_text(&job), expected);
        free(expected);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_are_canonical),
        cmocka_unit_test(the_largest_values_are_exact),
        cmocka_unit_test(explain_gives_values_and_winning_moves),
        cmocka_unit_test(explain_cuts_its_list_and_gives_the_total),
        cmocka_unit_test(json_has_the_documented_shape),
        cmocka_unit_test(a_result_past_its_limit_fails_the_job),
        cmocka_unit_test(explain_is_the_references_on_random_heaps),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
