/* The trials of trial.h, many rounds with one solver. */
#include "domineering/trial.h"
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
    assert_holds(trial_search, 200, 1);
}

TEST(heaps_agree_with_their_exact_totals)
{
    assert_holds(trial_heap, 1000, 0);
}

TEST(the_methods_in_turn_agree_with_values)
{
    assert_holds(trial_all_in_turn, 80, 0);
}

TEST(the_budget_is_kept_to_exactly)
{
    assert_holds(trial_budget, 24, 0);
}

TEST(the_memo_forgets_nothing)
{
    assert_holds(trial_memo, 100, 0);
}

TEST(boards_of_every_width_have_their_pieces_and_images)
{
    assert_holds(trial_board, 2560, 0);
}

TEST(a_field_follows_its_board)
{
    assert_holds(trial_field, 630, 0);
}

TEST(shapes_that_differ_in_one_cell_are_told_apart)
{
    assert_holds(trial_shapes, 100, 0);
}

TEST(bands_agree_with_values)
{
    assert_holds(trial_bands, 200, 50);
}

TEST(large_opposites_cancel)
{
    assert_holds(trial_opposites, 200, 0);
}

TEST(open_boards_have_their_winners_after_a_small_search)
{
    assert_holds(trial_open_board, TRIAL_OPEN_BOARDS, 0);
}

TEST(each_limit_is_kept_to)
{
    assert_holds(trial_limit, TRIAL_LIMITS, 0);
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
        cmocka_unit_test(the_budget_is_kept_to_exactly),
        cmocka_unit_test(the_memo_forgets_nothing),
        cmocka_unit_test(boards_of_every_width_have_their_pieces_and_images),
        cmocka_unit_test(a_field_follows_its_board),
        cmocka_unit_test(shapes_that_differ_in_one_cell_are_told_apart),
        cmocka_unit_test(bands_agree_with_values),
        cmocka_unit_test(large_opposites_cancel),
        cmocka_unit_test(open_boards_have_their_winners_after_a_small_search),
        cmocka_unit_test(each_limit_is_kept_to),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
