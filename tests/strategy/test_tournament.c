/* Both ways to play a tournament, against the reference and against each other. */
#include "jobs.h"
#include "reference.h"
#include "strategy/strategy.h"
#include "support/answer.h"
#include "support/unit.h"

#include <stdio.h>
#include <stdlib.h>

static enum spoold_status plain(const struct spoold_input *input, struct spoold_output *output)
{
    return strategy_solve(input, output, tournament_plain);
}

static enum spoold_status sliced(const struct spoold_input *input, struct spoold_output *output)
{
    return strategy_solve(input, output, tournament_sliced);
}

static int random_payoff(struct random *random)
{
    return (int)random_below(random, 2 * PAYOFF_MAX + 1) - PAYOFF_MAX;
}

static void compare_with_reference(struct random *random, unsigned programs, int rounds)
{
    struct reference_rules rules = {.rounds = rounds};
    rules.reward = random_payoff(random);
    rules.punishment = random_payoff(random);
    rules.temptation = random_payoff(random);
    rules.sucker = random_payoff(random);
    char options[128];
    snprintf(options, sizeof options,
             "rounds=%d\nreward=%d\npunishment=%d\ntemptation=%d\nsucker=%d", rounds, rules.reward,
             rules.punishment, rules.temptation, rules.sucker);

    char *job = job_random(random, programs, 4);
    struct reference_field *field = reference_parse(job, strlen(job));
    char *totals = reference_judge(field, rules);
    struct spoold_plugin plugin = spoold_plugin;
    assert_solves(&plugin, options, job, totals);
    plugin.process = plain;
    assert_solves(&plugin, options, job, totals);
    plugin.process = sliced;
    assert_solves(&plugin, options, job, totals);
    free(totals);
    reference_free(field);
    free(job);
}

TEST(totals_agree_with_the_reference)
{
    struct random random = {3};
    for (int trial = 0; trial < 400; trial++)
        compare_with_reference(&random, random_below(&random, 12), 1 + trial % 50);
    compare_with_reference(&random, 250, 10);
    compare_with_reference(&random, 150, 37);
    compare_with_reference(&random, 6, 10007);
}

TEST(slicing_changes_no_total)
{
    enum { MOST = 400 };
    static const size_t counts[] = {1, 2, 63, 64, 65, 128, 129, MOST};
    static const uint32_t rounds[] = {1, 2, 3, 10, 17, 18, 19, 1000, ROUNDS_MAX};
    struct random random = {4};
    for (size_t c = 0; c < sizeof counts / sizeof *counts; c++) {
        for (size_t r = 0; r < sizeof rounds / sizeof *rounds; r++) {
            struct rules rules = {rounds[r], {{997, -1000}, {31, -5}}};
            struct behaviour one[MOST], other[MOST];
            for (size_t i = 0; i < counts[c]; i++) {
                one[i] = (struct behaviour){.table = random_below(&random, HISTORIES_ALL + 1)};
                one[i].programs = 1 + random_below(&random, 250);
                other[i] = one[i];
            }
            assert_true(tournament_plain(&rules, one, counts[c]));
            assert_true(tournament_sliced(&rules, other, counts[c]));
            assert_memory_equal(one, other, counts[c] * sizeof *one);
        }
    }
}

TEST(a_long_match_counts_its_lead_in_its_cycles_and_the_rest)
{
    /* The first cheats in rounds 3, 6, 9 and so on: 333,333,333 times. */
    assert_solves(&spoold_plugin, "rounds=1000000000",
                  "IF MY LAST1 = TRADE AND MY LAST2 = TRADE THEN CHEAT ELSE TRADE. TRADE. #",
                  "1333333333\n  1\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(totals_agree_with_the_reference),
        cmocka_unit_test(slicing_changes_no_total),
        cmocka_unit_test(a_long_match_counts_its_lead_in_its_cycles_and_the_rest),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
