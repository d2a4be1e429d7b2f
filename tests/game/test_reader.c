/* What the reader accepts, what it says of the rest, and which files the probe claims. */
#include "game/game.h"

#include "base/buffer.h"
#include "base/memory.h"
#include "scanner/forms.h"
#include "support/unit.h"

#define ZEROS " 0 0 0 0 0 0 0 0 0 0 0 0 0"
#define ALICE "5 4" ZEROS
#define BOB "10 10" ZEROS
#define JOB "2\n" ALICE "\n" BOB "\n"
#define RESULT "Case #1: Alice\nCase #2: Bob\n"

static void rejects(const char *text, const char *part)
{
    assert_rejects(&spoold_plugin, "", text, part);
}

TEST(takes_every_ordinary_form)
{
    assert_solves_every_form(&spoold_plugin, JOB, RESULT);
}

TEST(takes_what_a_spreadsheet_saves)
{
    assert_solves_every_form(&spoold_plugin,
                             ",,,\n2,,,,,,,,,,,,,,\n5,4,0,0,0,0,0,0,0,0,0,0,0,0,0\n;;;;\n"
                             "1; 1; 0; 0; 0; 0; 0; 0; 0; 0; 0; 0; 0; 0; 0;\n,,,\n",
                             RESULT);
}

TEST(a_line_holds_any_number_of_whole_cases)
{
    assert_solves(&spoold_plugin, "", "2 " ALICE " " BOB, RESULT);
    assert_solves(&spoold_plugin, "", "0\n", "");

    SCOPED_BUFFER(padded); /* Too near the start of the file for the fast path to look behind. */
    buffer_format(&padded, "2 " ALICE "\n" BOB "%400s", "");
    assert_solves(&spoold_plugin, "", buffer_text(&padded), RESULT);
}

TEST(a_count_too_few_or_too_many_is_an_error_on_its_line)
{
    rejects("2\n5" ZEROS "\n1 " BOB,
            "2:28: error: expected 15 counts for case 1, found 14 on this line");
    rejects("2\n" ALICE " 7\n5" ZEROS,
            "2:32: error: expected whole cases of 15 counts on this line, found 1 left over");
    rejects("1\n" ALICE " 7\n",
            "2:31: error: expected the end of the file after 1 case of 15 counts, found '7'");
    rejects(JOB BOB, "4:1: error: expected the end of the file after 2 cases");
}

TEST(numbers_are_bounded)
{
    assert_solves(&spoold_plugin, "", "1\n1000000000000000 999999999999999" ZEROS,
                  "Case #1: Alice\n");
    rejects("1\n1000000000000001 0" ZEROS,
            "expected a count from 0 to 10^15, found '1000000000000001'");
    SCOPED_BUFFER(padded); /* Far enough from the end for the fast path. */
    buffer_format(&padded, "%16s1\n0 1000000000000001" ZEROS "\n%300s", "", "");
    rejects(buffer_text(&padded), "found '1000000000000001'");
    rejects("1\n-1 0" ZEROS, "found '-1'");
    rejects("1\n1E+15 0" ZEROS, "found '1E+15'");
    rejects("Heaps\n" JOB, "expected the number of cases, from 0 to 10^15, found 'Heaps'");
    rejects("1000000000000000\n", "expected case 1 of 1000000000000000, found the end of the file");
    rejects("\n", "an empty file");
}

TEST(every_cut_names_the_missing_case_and_is_claimed)
{
    char *text = memory_string(JOB);
    for (size_t size = strlen(JOB) - strlen("0\n"); size > 0; size--) {
        text[size] = '\0';
        rejects(text, size < strlen("2\n" ALICE) ? "case 1 of 2" : "case 2 of 2");
        rejects(text, "the end of the file");
        assert_true(probe_text(&spoold_plugin, text) > 0);
    }
    free(text);
}

TEST(the_probe_claims_damaged_jobs)
{
    assert_true(probe_text(&spoold_plugin, "My heaps\n" JOB) > 0);
    assert_true(probe_text(&spoold_plugin, "1\n-5 four" ZEROS "\n") > 0);
    assert_true(probe_text(&spoold_plugin, "1\n\"1\",\"2\",\"3\",4.0,5.0,6.0,0,0,0,0,0,0,0,0,0") >
                0);
    assert_true(probe_text(&spoold_plugin, "1\n1E+15,1E+15,2E+12,1E+15,0,0,0,0,0,0,0,0,0,0,0") > 0);
}

TEST(the_probe_leaves_other_files)
{
    static const char *const others[] = {
        "",
        ",,,\n",
        "10\nmove 1 onto 2\nquit\n",
        "10\nq",
        "TRADE.\n#\n",
        "2x3\nend\n",
        "..|.. + 4x1\n",
        "We counted them all: 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14\n",
    };
    for (size_t i = 0; i < COUNT_OF(others); i++)
        assert_int_equal(probe_text(&spoold_plugin, others[i]), 0);
}

TEST(a_file_is_complete_with_all_its_cases_and_a_line_end)
{
#define FOURTEEN "1 2 3 4 5 6 7 8 9 10 11 12 13 14"
    assert_complete_from(&spoold_plugin, "0\n", "\n");
    assert_complete_from(&spoold_plugin, "1\n" FOURTEEN " 15\x1a", "\n");
    assert_complete_from(&spoold_plugin, "2\n" FOURTEEN " 15\n\n" FOURTEEN " 15\n", " \n");
    assert_complete_from(&spoold_plugin, "2,,\r\n" FOURTEEN " 15\r\n,,\r\n" FOURTEEN " 15\r\n", "");
    assert_complete_from(&spoold_plugin, "2 " FOURTEEN " 15 " FOURTEEN " 15\r", "");
    assert_complete_from(&spoold_plugin, "3\n" FOURTEEN "\n" FOURTEEN " l5 16\n1 2\n", "");
    assert_complete_from(&spoold_plugin, "Heaps\n\"1\"\n" FOURTEEN " 15\n", "");

    SCOPED_BUFFER(large);
    buffer_add_text(&large, "3000\n");
    for (int i = 0; i < 3000; i++)
        buffer_add_text(&large, "" FOURTEEN " 15\n");
    buffer_add_text(&large, "");
    assert_complete_from(&spoold_plugin, buffer_text(&large), "\n");
}

TEST(an_empty_cell_between_numbers_is_an_error)
{
    rejects("1\n1,,2" ZEROS "\n", "2:3: error: expected a count, found an empty cell");
    rejects("1\n1 ; ;2" ZEROS "\n", "2:4: error: expected a count, found an empty cell");
    rejects("1,," ALICE, "1:3: error: expected a count, found an empty cell");
    SCOPED_BUFFER(padded); /* Between two cases of the fast path. */
#define CELLS "1,0,0,0,0,0,0,0,0,0,0,0,0,0,0"
    buffer_format(&padded, "   2\n" CELLS ",," CELLS "\n%400s", "");
    rejects(buffer_text(&padded), "2:31: error: expected a count, found an empty cell");
    assert_solves(&spoold_plugin, "", ",,1,,\n,," CELLS ",,,\n", "Case #1: Alice\n");
}

TEST(an_empty_cell_may_be_in_quotes)
{
#define EMPTY ",\"\",\"\",\"\",\"\",\"\",\"\",\"\",\"\""
    const char head[] = "\"1\"" EMPTY "\n";
    assert_false(spoold_plugin.complete(head, sizeof head - 1));
    assert_solves(&spoold_plugin, "", "\"1\"" EMPTY "\n\"\"," CELLS EMPTY "\n\"\"" EMPTY "\n",
                  "Case #1: Alice\n");
    rejects("1\n1,\"\",2" ZEROS "\n", "2:3: error: expected a count, found an empty cell");
}

TEST(a_count_may_be_in_quotes)
{
    assert_solves_every_form(&spoold_plugin, "\"1\"\n\"5\",\"4\"" ZEROS "\n", "Case #1: Alice\n");
    rejects("1\n\"1,000\"" ZEROS, "found '\"1'");
    rejects("1\n\"1\"2 0" ZEROS, "found '\"1\"2'");
}

TEST(what_it_generates_keeps_to_the_contest)
{
    assert_generates_valid(&spoold_plugin, "strict=yes");
}

TEST(strict_points_at_the_first_breach)
{
    assert_solves(&spoold_plugin, "strict=yes", JOB, RESULT);
    assert_solves(&spoold_plugin, "strict=yes", "1\r\n100 0" ZEROS, "Case #1: Alice\n");
    assert_breaches(&spoold_plugin, "2\n0 101" ZEROS " " BOB,
                    "2:3: error: expected 15 counts on the line, each from 0 to 100");
    assert_breaches(&spoold_plugin, "2\n" ALICE " " BOB,
                    "2:31: error: expected the end of the line");
    assert_breaches(&spoold_plugin, "1 " ALICE, "1:3: error: expected the end of the line");
    assert_breaches(&spoold_plugin, "1\n\n" ALICE, "2:1: error");
    assert_breaches(&spoold_plugin, "1\n5,4" ZEROS, "found '5,4'");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(takes_every_ordinary_form),
        cmocka_unit_test(takes_what_a_spreadsheet_saves),
        cmocka_unit_test(a_line_holds_any_number_of_whole_cases),
        cmocka_unit_test(a_count_too_few_or_too_many_is_an_error_on_its_line),
        cmocka_unit_test(numbers_are_bounded),
        cmocka_unit_test(every_cut_names_the_missing_case_and_is_claimed),
        cmocka_unit_test(the_probe_claims_damaged_jobs),
        cmocka_unit_test(the_probe_leaves_other_files),
        cmocka_unit_test(a_file_is_complete_with_all_its_cases_and_a_line_end),
        cmocka_unit_test(an_empty_cell_between_numbers_is_an_error),
        cmocka_unit_test(an_empty_cell_may_be_in_quotes),
        cmocka_unit_test(a_count_may_be_in_quotes),
        cmocka_unit_test(what_it_generates_keeps_to_the_contest),
        cmocka_unit_test(strict_points_at_the_first_breach),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
