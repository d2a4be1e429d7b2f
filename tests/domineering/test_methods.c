/* The trials of methods.h, many rounds with one solver. */
#include "domineering/methods.h"
#include "support/unit.h"

static void assert_holds(trial_fn *holds, int rounds, int least_telling)
{
    struct trial trial;
    trial_open(&trial, 5);
    for (int round = 0; round < rounds; round++)
        if (!holds(&trial, round))
            fail_msg("round %d fails", round);
    assert_true(trial.telling >= least_telling);
    assert_true(trial_close(&trial));
}

TEST(bounds_never_promise_too_much)
{
    assert_holds(trial_bounds, 3000, 1000);
}

TEST(futile_moves_do_lose)
{
    assert_holds(trial_futile_moves, 2000, 2000);
}

TEST(bounds_are_the_same_in_one_word_and_in_two)
{
    assert_holds(trial_wide_bounds, 5000, 0);
}

TEST(the_table_never_errs)
{
    assert_holds(trial_table, 200, 0);
}

TEST(the_search_agrees_with_values)
{
    assert_holds(trial_search, 400, 1);
}

TEST(heaps_agree_with_their_exact_totals)
{
    assert_holds(trial_heap, 1000, 0);
}

TEST(the_methods_in_turn_agree_with_values)
{
    assert_holds(trial_all_in_turn, 150, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bounds_never_promise_too_much),
        cmocka_unit_test(futile_moves_do_lose),
        cmocka_unit_test(bounds_are_the_same_in_one_word_and_in_two),
        cmocka_unit_test(the_table_never_errs),
        cmocka_unit_test(the_search_agrees_with_values),
        cmocka_unit_test(heaps_agree_with_their_exact_totals),
        cmocka_unit_test(the_methods_in_turn_agree_with_values),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
