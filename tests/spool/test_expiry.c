/* Which clock `keep` believes. */
#include "spool/expiry.h"
#include "support/unit.h"

#define HOUR INT64_C(3600000)
#define KEEP (24 * HOUR)
#define YEAR (365 * KEEP)
#define START (50 * YEAR)

/* How far ahead of the true time it is, when the wall clock is `error` ahead. */
static int64_t lead(struct trusted_clock *clock, int64_t now, int64_t error)
{
    return expiry_trusted_time(clock, START + now + error, now, KEEP) - (START + now);
}

TEST(a_step_forward_is_believed_only_after_it_has_held_for_keep)
{
    struct trusted_clock clock = {0};
    assert_int_equal(lead(&clock, HOUR, 0), 0);
    assert_int_equal(lead(&clock, 2 * HOUR, YEAR), 0);
    assert_int_equal(lead(&clock, HOUR + KEEP, YEAR), 0);
    assert_int_equal(lead(&clock, 2 * HOUR + KEEP, YEAR), YEAR);
}

TEST(a_second_step_starts_the_wait_again)
{
    struct trusted_clock clock = {0};
    lead(&clock, HOUR, 0);
    lead(&clock, 2 * HOUR, YEAR);
    assert_int_equal(lead(&clock, 2 * HOUR + KEEP, 2 * YEAR), 0);
}

TEST(a_step_back_is_followed_at_once_and_its_correction_waits)
{
    struct trusted_clock clock = {0};
    lead(&clock, HOUR, 0);
    assert_int_equal(lead(&clock, 2 * HOUR, -YEAR), -YEAR);
    assert_int_equal(lead(&clock, 3 * HOUR, 0), -YEAR);
    assert_int_equal(lead(&clock, 3 * HOUR + KEEP, 0), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_step_forward_is_believed_only_after_it_has_held_for_keep),
        cmocka_unit_test(a_second_step_starts_the_wait_again),
        cmocka_unit_test(a_step_back_is_followed_at_once_and_its_correction_waits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
