/* The format, its errors and its probe. */
#include "base/buffer.h"
#include "base/memory.h"
#include "scanner/forms.h"
#include "support/unit.h"

#define JOB "2x3\n#..|..# + 4x1\n..#\nend\n"

TEST(every_ordinary_form_gives_the_same_result)
{
    assert_solves_every_form(&spoold_plugin, JOB, "Case #1: First\nCase #2: Alice\nCase #3: Bob\n");
}

TEST(blanks_around_marks_are_optional)
{
    assert_solves(&spoold_plugin, "", " 2 x 3 \n.. | .#+2x1\n02\u00d701\n#\nend",
                  "Case #1: First\nCase #2: Alice\nCase #3: Alice\nCase #4: Second\n");
}

TEST(a_job_may_have_no_positions)
{
    assert_solves(&spoold_plugin, "", "end", "");
}

TEST(errors_name_the_place_and_the_cause)
{
    static const char *const mistakes[][2] = {
        {"", "found an empty file"},
        {"My boards\n2x2\nend",
         "1:1: error: expected a board such as '2x3' or '..#|...', or 'end', found 'My'"},
        {"2x2\n3\nend",
         "2:2: error: expected 'x' and the number of columns, found the end of the line"},
        {"0x2\nend", "1:1: error: expected a number of rows from 1 to 128, found '0x2'"},
        {"2x129\nend", "1:3: error: expected a number of columns from 1 to 128, found '129'"},
        {"18446744073709551618x2\nend", "1:1: error: expected a number of rows from 1 to 128"},
        {"2x-2\nend", "1:3: error: expected a number of columns"},
        {"1x1 + 3x43\nend", "1:7: error: expected a board of at most 128 cells, found one of 129"},
        {"..|...\nend",
         "1:4: error: expected a row as long as the first (2), found one of length 3"},
        {"..|.\nend", "1:4: error: expected a row as long as the first (2), found one of length 1"},
        {"..|.o\nend", "1:5: error: expected '.' or '#', found 'o'"},
        {"..||..\nend", "1:4: error: expected '.' or '#', found '|'"},
        {"..|\n..\nend", "1:4: error: expected '.' or '#', found the end of the line"},
        {"2x2 +\n2x2\nend",
         "1:6: error: expected a board such as '2x3' or '..#|...', found the end"},
        {"2x2 2x2\nend", "1:5: error: expected '+' or the end of the line, found '2x2'"},
        {"2x2 end", "1:5: error: expected '+' or the end of the line, found 'end'"},
        {"2x2\nending", "found 'ending'"},
        {"end\n2x2\n", "2:1: error: expected nothing after 'end', found '2x2'"},
        {"11x11\n2x\nend", "2:3: error"}, /* Found before the search, which would never end. */
    };
    for (size_t i = 0; i < COUNT_OF(mistakes); i++)
        assert_rejects(&spoold_plugin, "", mistakes[i][0], mistakes[i][1]);
}

TEST(a_cut_file_names_its_end_mark_and_is_still_claimed)
{
    for (size_t size = 1; size < strlen(JOB) - 1; size++) {
        char *cut = memory_format("%.*s", (int)size, JOB);
        assert_rejects(&spoold_plugin, "", cut, "'end'");
        assert_int_equal(probe_text(&spoold_plugin, cut) > 0, size > 1);
        free(cut);
    }
}

static void assert_limit(const char *first, const char *more, int limit, const char *result,
                         const char *error)
{
    SCOPED_BUFFER(job);
    buffer_add_text(&job, first);
    for (int count = 1; count < limit; count++)
        buffer_add_text(&job, more);
    char *at_limit = memory_format("%s\nend", buffer_text(&job));
    buffer_format(&job, "%s\nend", more);
    assert_solves(&spoold_plugin, "", at_limit, result);
    assert_rejects(&spoold_plugin, "", buffer_text(&job), error);
    free(at_limit);
}

TEST(limits_are_exact)
{
    assert_limit(".", ".", 128, "Case #1: Bob\n", "1:129: error: expected a board of at most 128");
    assert_limit(".", "|.", 128, "Case #1: Alice\n", "1:257: error: expected a board of at most");
    assert_limit("2x1", "+2x1", 1000, "Case #1: Alice\n", "1:4001: error: expected at most 1000");
}

TEST(the_probe_claims_damaged_jobs)
{
    static const char *const jobs[] = {"end\n",
                                       "#\nend\n",
                                       "Boards for Monday\n8x8\nend\n",
                                       "Boards\n2x2\n",
                                       "..o|...\nend\n",
                                       "2x2 and 3x3\nend\n",
                                       "999x999\n",
                                       "..#.\n",
                                       "2x2\nend\nThanks!\n",
                                       "2\n2x2\n3x3\nend\n",
                                       "..o|...\n",
                                       "2*3\n2x2\nend\n"};
    for (size_t i = 0; i < COUNT_OF(jobs); i++)
        if (probe_text(&spoold_plugin, jobs[i]) == 0)
            fail_msg("not claimed: %s", jobs[i]);
}

TEST(the_probe_leaves_other_files)
{
    static const char *const others[] = {"",
                                         "#",
                                         "#\n",
                                         "TRADE.\n#\n",
                                         "IF MY LAST1\n#\nNULL THEN TRADE ELSE CHEAT\n.\n#\n",
                                         "10\n",
                                         "10\nmove 9 onto 1\nquit\n",
                                         "1\n0 0 0 0 0 0 0 0 0 0 0 0 0 0 1\n",
                                         "# Notes\n\nA 2x3 board.\n",
                                         "4x4 trucks are for sale.\n",
                                         "Wait\n...\nthe\nend\n",
                                         "begin\n  x := 1\nend\n",
                                         "...and so on\n",
                                         "Sizes:\n2x4\nand a few others,\nsuch as those.\n"};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (probe_text(&spoold_plugin, others[i]) != 0)
            fail_msg("claimed: %s", others[i]);
}

TEST(a_file_is_complete_from_its_end_mark)
{
    assert_complete_from(&spoold_plugin, "2x3\n..#|... + 4x1\nEnd", "\n");
    assert_complete_from(&spoold_plugin, "Legend\n2y3\nend", "\nThank you.\n");
    assert_complete_from(&spoold_plugin, "2x3\nedn\n", "");

    SCOPED_BUFFER(large);
    buffer_add_text(&large, "");
    for (int i = 0; i < 10000; i++)
        buffer_add_text(&large, "2x3 + ..|.#\n");
    buffer_add_text(&large, "end");
    assert_complete_from(&spoold_plugin, buffer_text(&large), "\n");
}

TEST(rows_that_may_be_a_picture_are_an_error)
{
    const char *advice = "join the rows with '|'; for several, put an empty line between them";
    assert_rejects(&spoold_plugin, "", "...\n...\n...\nend\n", advice);
    assert_rejects(&spoold_plugin, "", "2x2\r\n .# \r\n\t..\r\nend", "input:2:2: error");
    assert_rejects(&spoold_plugin, "", ".\r.\rend", advice);
    assert_int_equal(probe_text(&spoold_plugin, "...\n...\n...\nend\n"), SPOOLD_PROBE_MAX);

    assert_solves(&spoold_plugin, "", "...|...|...\nend\n", "Case #1: First\n");
    assert_solves(&spoold_plugin, "", "..\r\n\r\n..\n...\n...|###\nend\n",
                  "Case #1: Bob\nCase #2: Bob\nCase #3: Bob\nCase #4: Bob\n");
}

TEST(what_it_generates_is_valid)
{
    assert_generates_valid(&spoold_plugin, "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_ordinary_form_gives_the_same_result),
        cmocka_unit_test(blanks_around_marks_are_optional),
        cmocka_unit_test(a_job_may_have_no_positions),
        cmocka_unit_test(errors_name_the_place_and_the_cause),
        cmocka_unit_test(a_cut_file_names_its_end_mark_and_is_still_claimed),
        cmocka_unit_test(limits_are_exact),
        cmocka_unit_test(the_probe_claims_damaged_jobs),
        cmocka_unit_test(the_probe_leaves_other_files),
        cmocka_unit_test(a_file_is_complete_from_its_end_mark),
        cmocka_unit_test(rows_that_may_be_a_picture_are_an_error),
        cmocka_unit_test(what_it_generates_is_valid),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
