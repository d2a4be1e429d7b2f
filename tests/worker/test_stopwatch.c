/* Which time counts against a limit. */
#include "pool/stopwatch.h"
#include "support/unit.h"

#define SECOND (1000 * MILLISECOND)

/* The time until `limit` is reached, if every reading comes `late`. */
static uint64_t time_until(uint64_t limit, uint64_t late, uint64_t most)
{
    struct stopwatch stopwatch;
    uint64_t now = 0;
    stopwatch_start(&stopwatch, now);
    do
        now += stopwatch_plan(&stopwatch, limit) + late;
    while (stopwatch_read(&stopwatch, now, most) < limit);
    return now;
}

TEST(a_limit_is_met_on_time)
{
    assert_int_equal(time_until(MILLISECOND, 0, STOPWATCH_ALL), MILLISECOND);
    assert_int_equal(time_until(1234 * MILLISECOND, 0, STOPWATCH_ALL), 1234 * MILLISECOND);
    assert_in_range(time_until(SECOND, 30 * MILLISECOND, STOPWATCH_ALL), SECOND,
                    SECOND + 30 * MILLISECOND);
}

TEST(a_pause_never_uses_up_what_is_left)
{
    for (uint64_t limit = MILLISECOND; limit < 10 * SECOND; limit *= 3) {
        struct stopwatch stopwatch;
        stopwatch_start(&stopwatch, 0);
        stopwatch_plan(&stopwatch, limit);
        assert_true(stopwatch_read(&stopwatch, 3600 * SECOND, STOPWATCH_ALL) <= limit / 2);
    }
}

TEST(a_loop_that_is_always_late_still_reaches_the_limit)
{
    assert_in_range(time_until(SECOND, 200 * MILLISECOND, STOPWATCH_ALL), SECOND, 10 * SECOND);
}

TEST(a_tenth_of_the_processor_gets_ten_times_as_long)
{
    assert_in_range(time_until(SECOND, 0, STOPWATCH_INTERVAL / 10), 9 * SECOND, 10 * SECOND);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_limit_is_met_on_time),
        cmocka_unit_test(a_pause_never_uses_up_what_is_left),
        cmocka_unit_test(a_loop_that_is_always_late_still_reaches_the_limit),
        cmocka_unit_test(a_tenth_of_the_processor_gets_ten_times_as_long),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
