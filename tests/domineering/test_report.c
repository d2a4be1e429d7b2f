/* The three formats, and the notation of values. */
#include "base/buffer.h"
#include "support/answer.h"
#include "support/unit.h"

#define JOB "1x1 + ##|#.|..\n2x1\nend\n"

TEST(judge_adds_the_value_on_the_same_line)
{
    assert_solves(&spoold_plugin, "value=yes", JOB,
                  "Case #1: First, value *, temperature 0\n"
                  "Case #2: Alice, value 1, temperature -1\n");
}

TEST(explain_gives_each_players_move)
{
    assert_solves(&spoold_plugin, "format=explain", JOB,
                  "Case #1: First\n"
                  "  Alice, moving first, wins on board 2: column 2, rows 2 and 3\n"
                  "  Bob, moving first, wins on board 2: row 3, columns 1 and 2\n"
                  "Case #2: Alice\n"
                  "  Alice, moving first, wins on board 1: column 1, rows 1 and 2\n"
                  "  Bob, moving first, loses\n");
    assert_solves(&spoold_plugin, "format=explain\nvalue=yes", "#\nend",
                  "Case #1: Second\n  Alice, moving first, loses\n  Bob, moving first, loses\n"
                  "  value: 0\n  temperature: -1\n");
}

TEST(only_explain_stops_at_a_thousand_cases)
{
    SCOPED_BUFFER(job);
    for (int i = 0; i < 1002; i++)
        buffer_add_text(&job, "1x2\n");
    buffer_add_text(&job, "end");
    struct answer explained = answer_text(&spoold_plugin, "format=explain", buffer_text(&job));
    struct answer judged = answer_text(&spoold_plugin, "", buffer_text(&job));
    assert_contains(explained.text, "Case #1000: Bob\n");
    assert_contains(explained.text, "columns 1 and 2\n... and 2 more (1002 in all)\n");
    assert_null(strstr(explained.text, "#1001"));
    assert_contains(judged.text, "Case #1002: Bob\n");
    answer_free(&explained);
    answer_free(&judged);
}

TEST(json_has_its_documented_shape)
{
    assert_solves(&spoold_plugin, "format=json\nvalue=yes", "1x2\nend",
                  "{\"cases\": [\n  {\"case\": 1, \"winner\": \"Bob\", \"alice\": null, "
                  "\"bob\": {\"board\": 1, \"cells\": [[1, 1], [1, 2]]}, "
                  "\"value\": \"-1\", \"temperature\": \"-1\"}\n]}\n");
    assert_solves(&spoold_plugin, "format=json", "end", "{\"cases\": [\n]}\n");
}

TEST(values_are_written_in_the_usual_notation)
{
    assert_solves(&spoold_plugin, "value=yes", "2x3\n...|.##\n..|.# + 1x4\n2x2 + ..|.#\nend",
                  "Case #1: First, value {2|-1/2}, temperature 5/4\n"
                  "Case #2: Bob, value -1/2, temperature -1/2\n"
                  "Case #3: Bob, value -2*, temperature 0\n"
                  "Case #4: First, value {1*|-1*}, temperature 1\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(judge_adds_the_value_on_the_same_line),
        cmocka_unit_test(explain_gives_each_players_move),
        cmocka_unit_test(only_explain_stops_at_a_thousand_cases),
        cmocka_unit_test(json_has_its_documented_shape),
        cmocka_unit_test(values_are_written_in_the_usual_notation),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
