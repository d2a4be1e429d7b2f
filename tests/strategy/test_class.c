/* What a class's tournament needs: names, comments, single matches, and the contest's own rules. */
#include "jobs.h"
#include "scanner/forms.h"
#include "support/unit.h"

#include <stdlib.h>

#define NAMED                                               \
    "// Class 7: all of it. #\nNa\u00efve: TRADE. // Poor " \
    "thing.\n\u674e\u96f7\uff1aCHEAT.\nTRADE.\n#"

static void solves(const char *options, const char *job, const char *result)
{
    assert_solves(&spoold_plugin, options, job, result);
}

static void rejects(const char *options, const char *job, const char *part)
{
    assert_rejects(&spoold_plugin, options, job, part);
}

static void shows(const char *options, const char *job, const char *part)
{
    struct answer answer = answer_text(&spoold_plugin, options, job);
    assert_int_equal(answer.verdict, VERDICT_SOLVED);
    assert_contains(answer.text, part);
    answer_free(&answer);
}

TEST(names_and_comments_change_no_total_and_no_routing)
{
    solves("", NAMED, "-10\n 40\n-10\n");
    assert_int_equal(probe_text(&spoold_plugin, NAMED), SPOOLD_PROBE_MAX);
    assert_int_equal(probe_text(&spoold_plugin, "Ann: TRADE.\n#\n"), SPOOLD_PROBE_MAX);
    assert_true(probe_text(&spoold_plugin, "Ann: TRADE.\nBo: CHAET.\n#\n") > 0);
    assert_int_equal(probe_text(&spoold_plugin, "To: Ann\nSubject: trade\n// or cheat.\n"), 0);
    assert_complete_from(&spoold_plugin, NAMED, " // That is all.\n");
}

TEST(a_name_may_hold_keywords_and_marks)
{
    solves("format=csv",
           "Cheat: TRADE. If  only :\nTRADE. Dr. No #2\t:TRADE.TRADE.Tr\u200cade:TRADE.#",
           "rank,program,name,total\n1,1,Cheat,40\n1,2,If only,40\n1,3,Dr. No "
           "#2,40\n1,4,,40\n1,5,Tr\u200cade,40\n");
    solves("", "CHEAT: CHEAT. Trade twice:\nTRADE. TRADER JOE: TRADE. If my aunt: TRADE. #",
           " 60\n  0\n  0\n  0\n");
}

TEST(a_file_that_is_cut_inside_a_name_is_not_complete)
{
    assert_complete_from(&spoold_plugin, "Dr. #2: TRADE.\nCheat #1: CHEAT. No. #3: TRADE. #", "\n");
    assert_complete_from(&spoold_plugin, "TRADE.\nCHAET. #\n", "");
}

TEST(a_program_without_its_full_stop_is_no_name)
{
    const char *error = "2:1: error: expected a name, found the start of a program";
    rejects("", "TRADE.\nTRADE Bob: CHEAT.\n#", error);
    rejects("", "TRADE.\nCHEAT:\nTRADE.\n#", error);
    rejects("", "TRADE.\nif my last1 = null then trade else cheat:\ntrade.\n#", error);
    rejects("", "TRADE.\nIF YOUR LAST1 # NULL THEN TRADE ELSE CHAET. Bo: TRADE.\n#", error);
}

TEST(a_name_hides_no_mistake)
{
    rejects("", "IF MY LAST3 = NULL THEN TRADE ELSE CHEAT. Bo: TRADE. #", "1:11: error");
    rejects("", "Ann: TRADE\nBo: CHEAT.\n#",
            "2:1: error: expected '.' to end the program, found 'Bo:'");
    rejects("", "Ann:\n#", "expected 'IF', 'TRADE' or 'CHEAT', found '#'");
    rejects("", "TRADE. / no\n#", "1:8: error");
    rejects("", " : TRADE. #", "1:2: error: expected a name");
    rejects("", "Na\xefve: TRADE. #", "1:3: error: expected a name in UTF-8, found the byte 0xEF");
    rejects("", "a\u202eb\u202c: TRADE. #", "found the invisible U+202E");
    for (size_t length = 100; length <= 101; length++) {
        char *job = job_repeat("", "\U0001f600", length, ": TRADE. #");
        (length == 100 ? shows : rejects)("format=csv", job,
                                          length == 100 ? "\U0001f600,0\n" : "1:101: error");
        free(job);
    }
}

TEST(names_stay_text)
{
    const char *job = "<i>\"&\\: TRADE. =1+1: TRADE. a, b;-c: TRADE. #";
    shows("format=json", job, "\"program\": 1, \"name\": \"<i>\\\"&\\\\\", \"line\": 1");
    shows("format=html", job, "<bdi>&lt;i&gt;&quot;&amp;\\</bdi>");
    solves("format=csv", job,
           "rank,program,name,total\n1,1,\"<i>\"\"&\\\",20\n1,2,'=1+1,20\n1,3,\"a, b;'-c\",20\n");
}

TEST(tables_of_matches_go_up_to_200_programs)
{
    char *most = job_repeat("", "TRADE.", 200, "#"), *more = job_repeat("", "TRADE.", 201, "#");
    shows("format=json", most, "10, null]\n  ]");
    shows("format=json", more, "\"head_to_head\": null");
    shows("format=html", more, "among the first 200 of the ranking");
    free(more);
    free(most);
}

TEST(a_match_is_picked_by_names_or_numbers)
{
    const char *job =
        "Ray, B: IF YOUR LAST1 = CHEAT THEN CHEAT ELSE TRADE. 1: CHEAT. X: TRADE. X: TRADE. #";
    solves(
        "match=Ray, B, 1\nrounds=2", job,
        "A: program 1, Ray, B\nB: program 2, 1\n\n"
        "  round  A      B      A gets  B gets   A total   B total\n"
        "      1  TRADE  CHEAT      -2       2        -2         2\n"
        "      2  CHEAT  CHEAT      -1      -1        -3         1\n\nA scores -3, B scores 1\n");
    shows("match=2,4\nrounds=1000000000", job,
          "(1000000000 in all)\n\nA scores 2000000000, B scores -2000000000\n");
    rejects("match=2,X", job, "found several named 'X'");
    rejects("match=2,5", job, "a number from 1 to 4, found '2,5'");
    rejects("match=0,2", job, "found '0,2'");
    rejects("match=2", job, "found '2'");
    rejects("match=2,3\nformat=html", job, "found both");
}

TEST(strict_points_at_the_first_breach)
{
    solves("strict=yes", "TRADE. C\r\nHEAT.\r\n#\r\n", "-20\n 20\n");
    assert_breaches(&spoold_plugin, "TRADE.\nCHEaT. #", "2:4: error: expected capital letters");
    assert_breaches(&spoold_plugin, "TRADE. #\n", "1:8: error: expected '#' on a line of its own");
    assert_breaches(&spoold_plugin, "TRADE.\nAnn: TRADE.\n#",
                    "2:1: error: expected a program with no name (strict)");
    assert_breaches(&spoold_plugin, "TRADE. // X\n#", "1:8: error");
    assert_breaches(&spoold_plugin, "TRADE.\n#\n// X", "3:1: error");
    assert_breaches(&spoold_plugin, "TRADE\u00a0.\n#", "found the blank U+00A0");
    rejects("strict=yes", "TRAED.\ncheat.\n#", "1:1: error");
    rejects("strict=yes", "cheat.\nTRAED.\n#", "1:1: error");
    rejects("strict=yes", "TRADE.\n", "the end mark '#' is missing");

    for (size_t more = 0; more <= 1; more++) {
        char *many = job_repeat("", "TRADE.\n", 10 + more, "#");
        char *wide = job_repeat("\n TRADE\n", " ", 249 + more, ".\n#");
        (more ? rejects : shows)("strict=yes", many,
                                 more ? "11:1: error: expected '#' after at most 10" : " 90\n");
        (more ? rejects : shows)("strict=yes", wide,
                                 more ? "3:251: error: expected a program to end within 255"
                                      : "  0\n");
        free(wide);
        free(many);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_and_comments_change_no_total_and_no_routing),
        cmocka_unit_test(a_name_may_hold_keywords_and_marks),
        cmocka_unit_test(a_file_that_is_cut_inside_a_name_is_not_complete),
        cmocka_unit_test(a_program_without_its_full_stop_is_no_name),
        cmocka_unit_test(a_name_hides_no_mistake),
        cmocka_unit_test(names_stay_text),
        cmocka_unit_test(tables_of_matches_go_up_to_200_programs),
        cmocka_unit_test(a_match_is_picked_by_names_or_numbers),
        cmocka_unit_test(strict_points_at_the_first_breach),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
