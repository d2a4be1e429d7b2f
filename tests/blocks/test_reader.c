/* What the reader accepts, what it says of the rest, and which files the probe claims. */
#include "blocks/blocks.h"

#include "base/buffer.h"
#include "base/memory.h"
#include "scanner/forms.h"
#include "support/unit.h"

#define JOB \
    "12\nmove 9 onto 1\nmove 10 over 1\npile 1 onto 11\npile 3 over 9\nmove 4 onto 4\nquit\n"
#define RESULT "0: 0\n1:\n2: 2\n3:\n4: 4\n5: 5\n6: 6\n7: 7\n8: 8\n9:\n10:\n11: 11 1 9 10 3\n"

static void rejects(const char *text, const char *part)
{
    assert_rejects(&spoold_plugin, "", text, part);
}

TEST(takes_every_ordinary_form)
{
    assert_solves_every_form(&spoold_plugin, JOB, RESULT);
}

TEST(commands_may_share_a_line_or_span_several)
{
    assert_solves(&spoold_plugin, "", "3 move 1 onto 0 pile\n2\nover\n001 quit",
                  "0: 0 1 2\n1:\n2:\n");
}

TEST(an_error_reads_like_a_compilers)
{
    rejects("9\nmove 1 onto 2\nmove 2 unto 5\nquit\n",
            "input:3:8: error: expected 'onto' or 'over', found 'unto'\n"
            "    move 2 unto 5\n"
            "           ^\n");
}

TEST(the_number_of_blocks_is_bounded)
{
    assert_solves(&spoold_plugin, "", "1 quit", "0: 0\n");
    rejects("0 quit", "1:1: error: expected the number of blocks, from 1 to 1000000, found '0'");
    rejects("1000001 quit", "found '1000001'");
    rejects("Blocks\n3\nquit", "found 'Blocks'");
    rejects("", "an empty file");
}

TEST(bad_commands_are_errors)
{
    rejects("3\nmove 3 onto 1\nquit", "2:6: error: expected a block from 0 to 2, found '3'");
    rejects("3\nmove 1 onto 3\nquit", "2:13: error: expected a block from 0 to 2, found '3'");
    rejects("3\nmove -1 onto 2\nquit", "found '-1'");
    rejects("3\nmove 4294967297 onto 2\nquit", "found '4294967297'");
    rejects("3\nmove1 onto 2\nquit", "expected 'move', 'pile' or 'quit', found 'move1'");
    rejects("3\nquit\nmove 1 onto 2", "3:1: error: expected the end of the file after 'quit'");
}

TEST(every_cut_names_the_missing_end_mark_and_is_claimed)
{
    char *text = memory_string(JOB);
    for (size_t size = strlen(JOB) - strlen("t\n"); size > 0; size--) {
        text[size] = '\0';
        rejects(text, "'quit', found");
        /* A number alone could start many a format. */
        assert_int_equal(probe_text(&spoold_plugin, text) > 0, size > strlen("12\n"));
    }
    free(text);
}

TEST(the_probe_claims_damaged_jobs)
{
    assert_int_equal(probe_text(&spoold_plugin, JOB), SPOOLD_PROBE_MAX);
    assert_int_equal(probe_text(&spoold_plugin, "99999999999999999999 quit"), SPOOLD_PROBE_MAX);
    assert_true(probe_text(&spoold_plugin, "My towers\n" JOB) > 0);
    assert_true(probe_text(&spoold_plugin, "pile 1 over 2\nquit\n") > 0);
    assert_true(probe_text(&spoold_plugin, "5\nmvoe 1 onto 2\nquit\n") > 0);
}

TEST(the_probe_leaves_other_files)
{
    static const char *const others[] = {
        "",
        "1\n1 2 3 4 5 6 7 8 9 10 11 12 13 14 15\n",
        "IF MY LAST1 = CHEAT THEN CHEAT ELSE TRADE.\n#\n",
        "2x3\nend\n",
        "#..|..#\nend\n",
        "10 green bottles\n",
        "1984\nwas a novel\n",
        "7\n{}\n",
        "Please move 3 over there, pile 2 up and move on.\n",
    };
    for (size_t i = 0; i < COUNT_OF(others); i++)
        assert_int_equal(probe_text(&spoold_plugin, others[i]), 0);
}

TEST(a_file_is_complete_from_its_end_mark)
{
    assert_complete_from(&spoold_plugin, "3\r\nmove 1 onto 2\r\npile 0 over 1\r\nQUIT", "\r\n");
    assert_complete_from(&spoold_plugin, "3\nmove 1 unto 7\nmosquito\nquit", "\nThank you.\n");
    assert_complete_from(&spoold_plugin, "Tasks\n3\nmove\n1 onto\n2\nqiut\n", "\n");
    assert_complete_from(&spoold_plugin, "Quiz 1\n3\nQUI,,,\r", "\n");

    SCOPED_BUFFER(large);
    buffer_add_text(&large, "3\n");
    for (int i = 0; i < 10000; i++)
        buffer_add_text(&large, "move 1 onto 2\n");
    buffer_add_text(&large, "quit");
    assert_complete_from(&spoold_plugin, buffer_text(&large), "\n");
}

TEST(takes_what_a_spreadsheet_saves)
{
    const char *result = "0:\n1: 1 2 0\n2:\n";
    assert_solves_every_form(&spoold_plugin, "3,,,\nmove,2,onto,1\n,,,\npile,0,over,2\nquit,,,\n",
                             result);
    assert_solves_every_form(&spoold_plugin,
                             ";3\n\"move\";2;\"onto\";1\n\"pile 0 over 2\"\n\"quit\";;\n", result);
    assert_int_equal(probe_text(&spoold_plugin, ",,,\n3,,,\nquit,,,\n"), SPOOLD_PROBE_MAX);
    assert_rejects(&spoold_plugin, "", "3,,,\nmove,,onto,1\nquit,,,\n",
                   "2:7: error: expected a block");
}

TEST(what_it_generates_keeps_to_the_contest)
{
    assert_generates_valid(&spoold_plugin, "strict=yes");
}

TEST(strict_points_at_the_first_breach)
{
    assert_solves(&spoold_plugin, "strict=yes", JOB, RESULT);
    assert_solves(&spoold_plugin, "strict=yes", "1\r\n move\t0 onto 0 \r\nquit\r\n\r\n", "0: 0\n");
    assert_breaches(&spoold_plugin, "25\nQUIT",
                    "1:1: error: expected a number of blocks from 1 to 24 (strict), found '25'");
    assert_breaches(&spoold_plugin, "24\nmove 1 Onto 2\nQUIT",
                    "2:8: error: expected 'onto' or 'over' in small letters");
    assert_breaches(&spoold_plugin, "3\nQUIT",
                    "2:1: error: expected 'move', 'pile' or 'quit' in small letters");
    assert_breaches(&spoold_plugin, "3 quit", "1:3: error: expected the end of the line");
    assert_breaches(&spoold_plugin, "3\nmove 1 onto 2 quit",
                    "2:15: error: expected the end of the line");
    assert_breaches(&spoold_plugin, "3\nmove 1\nonto 2\nquit", "2:7: error");
    assert_breaches(&spoold_plugin, "3\n\nquit", "2:1: error");
    assert_breaches(&spoold_plugin, "3,,,\nquit", "1:1: error");
    assert_breaches(&spoold_plugin, "\ufeff3\nquit", "found a byte-order mark");
    assert_breaches(&spoold_plugin, "3\rquit", "found CR alone");
    assert_breaches(&spoold_plugin, "3\u00a0\nquit", "found the blank U+00A0");
    assert_breaches(&spoold_plugin, "3\nquit\n\x1a", "3:1: error: expected the end of the file");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(takes_every_ordinary_form),
        cmocka_unit_test(commands_may_share_a_line_or_span_several),
        cmocka_unit_test(an_error_reads_like_a_compilers),
        cmocka_unit_test(the_number_of_blocks_is_bounded),
        cmocka_unit_test(bad_commands_are_errors),
        cmocka_unit_test(every_cut_names_the_missing_end_mark_and_is_claimed),
        cmocka_unit_test(the_probe_claims_damaged_jobs),
        cmocka_unit_test(the_probe_leaves_other_files),
        cmocka_unit_test(a_file_is_complete_from_its_end_mark),
        cmocka_unit_test(takes_what_a_spreadsheet_saves),
        cmocka_unit_test(what_it_generates_keeps_to_the_contest),
        cmocka_unit_test(strict_points_at_the_first_breach),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
