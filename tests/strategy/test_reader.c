/* The language: what it means, the ways to lay it out, its errors and its limits. */
#include "jobs.h"
#include "reference.h"
#include "support/answer.h"
#include "support/unit.h"

#include <ctype.h>
#include <stdlib.h>

static const struct spoold_plugin *const plugin = &spoold_plugin;

#define TIT_FOR_TAT "IF YOUR LAST1 = CHEAT THEN CHEAT ELSE TRADE."

TEST(prints_each_total_three_wide)
{
    assert_solves(plugin, "", "TRADE.\nCHEAT.\n" TIT_FOR_TAT "\n#\n", "-10\n 13\n -1\n");
    assert_solves(plugin, "rounds=1000", "TRADE. CHEAT. #", "-2000\n2000\n");
    assert_solves(plugin, "", "CHEAT.#", "  0\n");
    assert_solves(plugin, "", "#", "");
}

TEST(and_and_or_group_to_the_right)
{
    /* In the first round, false AND (true OR true) and true OR (true AND false). */
    assert_solves(plugin, "rounds=1",
                  "IF MY LAST1 # NULL AND MY LAST1 = NULL OR MY LAST1 = NULL THEN CHEAT ELSE TRADE."
                  "IF MY LAST1 = NULL OR MY LAST1 = NULL AND MY LAST1 # NULL THEN CHEAT ELSE TRADE."
                  "#",
                  " -2\n  2\n");
}

TEST(a_hash_on_its_own_line_inside_a_program_is_not_equal)
{
    assert_solves(plugin, "", "IF MY LAST2\n#\nNULL THEN CHEAT ELSE TRADE.\nTRADE.\n#\n",
                  " 18\n-14\n");
}

/* Drops the job's own blanks, and scatters others between any two letters. */
static char *scramble(struct random *random, const char *job)
{
    static const char *const gaps[] = {" ", "   ", "\t", "\n", "\r\n", "\r", "\u00a0", "\xa0"};
    struct buffer text = {0};
    buffer_add_text(&text, random_below(random, 2) ? "\ufeff" : "");
    for (; *job; job++) {
        if (random_below(random, 4) == 0)
            buffer_add_text(&text, gaps[random_below(random, sizeof gaps / sizeof *gaps)]);
        if (!isspace(*job))
            buffer_format(&text, "%c", random_below(random, 2) ? tolower(*job) : *job);
    }
    return buffer_text(&text);
}

TEST(layout_and_letter_case_change_nothing)
{
    struct random random = {1};
    for (int trial = 0; trial < 200; trial++) {
        char *job = job_random(&random, 5, 3), *scrambled = scramble(&random, job);
        struct answer clean = answer_text(plugin, "", job);
        assert_solves(plugin, "", scrambled, clean.text);
        answer_free(&clean);
        free(scrambled);
        free(job);
    }
}

TEST(an_error_says_where_what_was_expected_and_what_was_found)
{
    static const char *const cases[][2] = {
        {"Programs\nTRADE.#",
         "1:1: error: expected 'IF', 'TRADE', 'CHEAT' or '#', found 'Programs'"},
        {"TRADE.\nTRAED.#", "2:1: error: expected 'IF', 'TRADE', 'CHEAT' or '#', found 'TRAED'"},
        {"TRADE\nCHEAT.#", "2:1: error: expected '.' to end the program, found 'CHEAT'"},
        {"IF HIS LAST1", "1:4: error: expected 'MY' or 'YOUR', found 'HIS'"},
        {"IF MY FIRST", "1:7: error: expected 'LAST1' or 'LAST2', found 'FIRST'"},
        {"IF MY LAST3=NULL", "1:11: error: expected '1' or '2' after 'LAST', found '3'"},
        {"IF MY LAST1 != NULL", "1:13: error: expected '=' or '#', found '!'"},
        {"IF MY LAST1 == NULL", "1:14: error: expected 'TRADE', 'CHEAT' or 'NULL', found '='"},
        {"IF MY LAST1=NULL TRADE", "1:18: error: expected 'AND', 'OR' or 'THEN', found 'TRADE'"},
        {"IF MY LAST1=NULL THEN NULL", "1:23: error: expected 'IF', 'TRADE' or 'CHEAT', found 'NU"},
        {"IF MY LAST1=NULL THEN TRADE.#", "1:28: error: expected 'ELSE', found '.'"},
        {"TRADE.#\nCHEAT.#", "2:1: error: expected nothing after the end mark '#', found 'CHEAT'"},
        {"TRADE.# TR", "1:9: error: expected nothing after the end mark '#', found 'TR'"},
        {" \n", "empty file"},
        {"\xff\xfe#", "UTF-16"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        assert_rejects(plugin, "", cases[i][0], cases[i][1]);
}

TEST(a_file_cut_anywhere_misses_its_end_mark)
{
    static const char job[] = "TRADE.\nIF MY LAST1 # NULL AND YOUR LAST2 = CHEAT OR MY LAST2\n#\n"
                              "TRADE THEN CHEAT ELSE T R A D E.\n#";
    for (size_t size = 1; size < strlen(job); size++) {
        struct answer answer = answer_bytes(plugin, "", job, size);
        assert_int_equal(answer.verdict, VERDICT_BAD_INPUT);
        assert_contains(answer.text, "the end mark '#' is missing");
        answer_free(&answer);
    }
}

TEST(a_damaged_job_is_accepted_only_if_the_reference_accepts_it)
{
    static const char bytes[] = "TRADECHIFNLSMYOU12=#. \n\0\x11\x0e\x03\xd4";
    struct random random = {2};
    int accepted = 0;
    for (int trial = 0; trial < 3000; trial++) {
        char *job = job_random(&random, 2, 1);
        size_t size = strlen(job), place = random_below(&random, (uint32_t)size);
        job[place] = bytes[random_below(&random, sizeof bytes - 1)];
        struct reference_field *field = reference_parse(job, size);
        struct answer answer = answer_bytes(plugin, "", job, size);
        assert_int_equal(answer.verdict, field ? VERDICT_SOLVED : VERDICT_BAD_INPUT);
        if (field) {
            accepted++;
            reference_free(field);
        }
        answer_free(&answer);
        free(job);
    }
    assert_in_range(accepted, 50, 2000);
}

TEST(a_condition_may_be_of_any_length)
{
    char *job = job_repeat("TRADE. IF ", "MY LAST1 = NULL AND MY LAST1 # NULL OR ", 200000,
                           "MY LAST2 = NULL THEN CHEAT ELSE TRADE. #");
    assert_solves(plugin, "", job, "  7\n 11\n");
    free(job);
}

static char *nested_in_then(size_t depth)
{
    char *head = job_repeat("TRADE. ", "IF MY LAST1 = NULL THEN ", depth, "CHEAT");
    char *job = job_repeat(head, " ELSE TRADE", depth, ". #");
    free(head);
    return job;
}

static char *nested_in_else(size_t depth)
{
    return job_repeat("TRADE. ", "IF MY LAST1 # NULL THEN TRADE ELSE ", depth, "CHEAT. #");
}

TEST(ifs_nest_a_thousand_deep)
{
    char *(*const shapes[])(size_t) = {nested_in_then, nested_in_else};
    for (size_t i = 0; i < 2; i++) {
        char *deepest = shapes[i](1000), *too_deep = shapes[i](1001);
        assert_solves(plugin, "", deepest, "  7\n 11\n");
        assert_rejects(plugin, "", too_deep, "expected 'IF' nested at most 1000 deep");
        free(too_deep);
        free(deepest);
    }
}

TEST(the_largest_field_has_exact_totals_under_the_largest_rules)
{
    char *job = job_repeat("CHEAT.\n", "TRADE.\n", 99999, "#");
    char *totals = job_repeat("99999000000000000\n", "-99999000000000000\n", 99999, "");
    assert_solves(plugin, "rounds=1000000000\ntemptation=1000\nreward=-1000\nsucker=-1000", job,
                  totals);
    free(totals);
    free(job);
}

TEST(one_program_more_is_refused)
{
    char *job = job_repeat("", "TRADE.\n", 100001, "#");
    assert_rejects(plugin, "", job, "input:100001:1: error: expected at most 100000 programs");
    free(job);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(prints_each_total_three_wide),
        cmocka_unit_test(and_and_or_group_to_the_right),
        cmocka_unit_test(a_hash_on_its_own_line_inside_a_program_is_not_equal),
        cmocka_unit_test(layout_and_letter_case_change_nothing),
        cmocka_unit_test(an_error_says_where_what_was_expected_and_what_was_found),
        cmocka_unit_test(a_file_cut_anywhere_misses_its_end_mark),
        cmocka_unit_test(a_damaged_job_is_accepted_only_if_the_reference_accepts_it),
        cmocka_unit_test(a_condition_may_be_of_any_length),
        cmocka_unit_test(ifs_nest_a_thousand_deep),
        cmocka_unit_test(the_largest_field_has_exact_totals_under_the_largest_rules),
        cmocka_unit_test(one_program_more_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
