#include "cluster/fit.h"
#include "support/unit.h"

TEST(only_a_machines_own_lower_limit_excuses_a_job)
{
    struct limits granted = limits_default(), applied = granted, needs = {0};
    applied.memory /= 2;
    assert_false(fit_outgrown(VERDICT_TIMED_OUT, &applied, &granted, &needs));
    assert_false(fit_outgrown(VERDICT_CRASHED, &applied, &granted, &needs));
    assert_null(fit_shortfall(&applied, &needs));

    assert_true(fit_outgrown(VERDICT_NO_MEMORY, &applied, &granted, &needs));
    assert_string_equal(fit_shortfall(&applied, &needs)->key, "memory");
    assert_null(fit_shortfall(&granted, &needs));
}

TEST(helpings_grow_slowly_and_shrink_at_once)
{
    size_t helping = fit_helping(1, 1000);
    assert_int_equal(helping, 2);
    for (int i = 0; i < 1000; i++)
        helping = fit_helping(helping, 0);
    assert_int_equal(helping, FIT_MAX_HELPING);
    assert_int_equal(fit_helping(helping, 2000000), 4);
    assert_int_equal(fit_helping(helping, INT64_MAX), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_a_machines_own_lower_limit_excuses_a_job),
        cmocka_unit_test(helpings_grow_slowly_and_shrink_at_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
