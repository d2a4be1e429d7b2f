/* Which files the solver claims. */
#include "base/buffer.h"
#include "jobs.h"
#include "scanner/forms.h"
#include "support/unit.h"

#include <spoold/plugin.h>

#include <stdlib.h>

static int probe(const char *text)
{
    return spoold_plugin.probe(text, strlen(text));
}

static void assert_scores(const char *const *texts, int least, int most)
{
    for (; *texts; texts++)
        if (probe(*texts) < least || probe(*texts) > most)
            fail_msg("\"%s\" scores %d", *texts, probe(*texts));
}

#define TEXTS(...) ((const char *const[]){__VA_ARGS__, NULL})

TEST(is_certain_of_whole_jobs)
{
    assert_scores(TEXTS("#", "\ufeff\r\n #\r\n", "trade.#", "C HEAT.TRA\nDE.#"), 100, 100);
    struct random random = {5};
    for (unsigned trial = 0; trial < 200; trial++) {
        char *job = job_random(&random, trial % 4, 2);
        assert_int_equal(probe(job), 100);
        free(job);
    }
}

TEST(claims_a_job_cut_after_its_first_word)
{
    static const char *const jobs[] = {"IF YOUR LAST1 = CHEAT THEN CHEAT ELSE TRADE.\n#",
                                       "CHEAT.\nIF MY LAST2 # NULL THEN CHEAT ELSE TRADE.\n#",
                                       "TRADE.\nCHEAT.\n#"};
    for (size_t i = 0; i < sizeof jobs / sizeof *jobs; i++)
        for (size_t size = strcspn(jobs[i], " ."); size < strlen(jobs[i]); size++)
            assert_true(spoold_plugin.probe(jobs[i], size) > 0);
}

TEST(claims_damaged_jobs)
{
    assert_scores(TEXTS("Our entries\nTRADE.\nCHEAT.\n#\n", "# entries\nTRADE.\n#\n",
                        "TRAED.\nIF MY LAST1 = NULL THEN", "TRADE\nCHEAT\n#\n",
                        "IF MY LAST3 = NULL THEN TRADE ELSE CHEAT.\n#", "IF HIS LAST1 = NULL"),
                  50, 99);
    static const char utf16[] = "\xff\xfeT\0R\0A\0D\0E\0.\0#\0";
    assert_int_equal(spoold_plugin.probe(utf16, sizeof utf16 - 1), 100);
}

TEST(leaves_other_files_alone)
{
    assert_scores(TEXTS("", " \n", "#..|..#\nend\n", "##\nend\n", "# a comment\n", "#!/bin/sh\n",
                        "4\nmove 1 onto 2\nquit\n", "1\n1 2 1 2 1 2 1 2 1 2 1 2 1 2 1\n",
                        "If you can read this, then trade or cheat.\n", "If you...",
                        "If your last order was late, tell us.\n", "Trade figures for May\n",
                        "Cheat sheet\n"),
                  0, 0);
    assert_scores(TEXTS("If my last 2 letters were lost, say so.", "Trade. It pays."), 0, 5);
}

TEST(a_file_is_complete_from_its_end_mark)
{
    assert_complete_from(&spoold_plugin, "#", "\n");
    assert_complete_from(&spoold_plugin, "TRADE. CHEAT. #", "\nThank you.\n");
    assert_complete_from(&spoold_plugin, "IF MY LAST1\n#\nNULL THEN TRADE ELSE CHEAT.\n#", "\n");
    assert_complete_from(&spoold_plugin, "IF MY LAST3 # NULL THEN TRADE ELSE CHAET. #", "\n");
    assert_complete_from(&spoold_plugin, "TRADE. CHEAT #", "\n");
    assert_complete_from(&spoold_plugin, "TRADE,\n #", "\n");

    SCOPED_BUFFER(large);
    buffer_add_text(&large, "");
    for (int i = 0; i < 2000; i++)
        buffer_add_text(&large, "IF MY LAST2\n#NULL THEN TRADE ELSE CHEAT.");
    buffer_add_text(&large, "#");
    assert_complete_from(&spoold_plugin, buffer_text(&large), "\n");
}

TEST(what_it_generates_keeps_to_the_contest)
{
    assert_generates_valid(&spoold_plugin, "strict=yes");
}

TEST(claims_and_solves_every_ordinary_form)
{
    assert_solves_every_form(
        &spoold_plugin, "cheat.\nif my last1 # null then cheat else trade.\n#\n", " -7\n-11\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(is_certain_of_whole_jobs),
        cmocka_unit_test(claims_a_job_cut_after_its_first_word),
        cmocka_unit_test(claims_damaged_jobs),
        cmocka_unit_test(leaves_other_files_alone),
        cmocka_unit_test(a_file_is_complete_from_its_end_mark),
        cmocka_unit_test(what_it_generates_keeps_to_the_contest),
        cmocka_unit_test(claims_and_solves_every_ordinary_form),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
