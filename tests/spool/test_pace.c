/* How far claims run ahead of solving. */
#include "scheduler/pace.h"
#include "support/unit.h"

#define WORKERS 4
#define QUICK 1000      /* ns */
#define SLOW 1000000000 /* ns */

static struct pace after_quick_jobs(void)
{
    struct pace pace = {0};
    for (int i = 0; i < 10000; i++)
        pace_learn(&pace, QUICK);
    return pace;
}

TEST(unknown_jobs_are_claimed_one_for_each_free_worker)
{
    for (size_t solving = 0; solving <= 2 * (size_t)WORKERS; solving++) {
        struct appetite appetite = pace_appetite(&(struct pace){.solving = solving}, WORKERS);
        assert_int_equal(appetite.least, solving < WORKERS ? WORKERS - solving : 0);
        assert_int_equal(appetite.most, appetite.least);
    }
}

TEST(quick_jobs_are_claimed_by_the_hundred_until_slow_ones_come)
{
    struct pace pace = after_quick_jobs();
    assert_in_range(pace_appetite(&pace, WORKERS).most, 100, 1000);
    for (int i = 0; i < 10; i++)
        pace_learn(&pace, SLOW);
    assert_int_equal(pace_appetite(&pace, WORKERS).most, WORKERS);
}

TEST(a_window_is_refilled_only_when_half_empty)
{
    struct pace pace = after_quick_jobs();
    pace.solving = pace.window / 2;
    assert_int_equal(pace_appetite(&pace, WORKERS).most, pace.window - pace.solving);
    pace.solving++;
    assert_int_equal(pace_appetite(&pace, WORKERS).most, 0);
}

TEST(large_inputs_are_claimed_only_for_free_workers)
{
    struct pace pace = after_quick_jobs();
    pace.solving = 1;
    pace.solving_bytes = 1 << 30;
    assert_int_equal(pace_appetite(&pace, WORKERS).most, WORKERS - 1);
}

TEST(nothing_is_claimed_while_the_disk_is_far_behind)
{
    assert_int_equal(pace_appetite(&(struct pace){.committing = 10000}, WORKERS).most, 0);
    assert_int_equal(pace_appetite(&(struct pace){.postponed = 10000}, WORKERS).most, 0);
    assert_int_equal(pace_appetite(&(struct pace){.postponed = 10}, WORKERS).most, WORKERS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(unknown_jobs_are_claimed_one_for_each_free_worker),
        cmocka_unit_test(quick_jobs_are_claimed_by_the_hundred_until_slow_ones_come),
        cmocka_unit_test(a_window_is_refilled_only_when_half_empty),
        cmocka_unit_test(large_inputs_are_claimed_only_for_free_workers),
        cmocka_unit_test(nothing_is_claimed_while_the_disk_is_far_behind),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
