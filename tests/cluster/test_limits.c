#include "cluster/limits.h"
#include "support/unit.h"

TEST(only_a_machines_own_lower_limit_excuses_a_job)
{
    struct limits granted = limits_default(), applied = granted, needs = {0};
    applied.memory /= 2;
    assert_false(limits_outgrown(VERDICT_TIMED_OUT, &applied, &granted, &needs));
    assert_false(limits_outgrown(VERDICT_CRASHED, &applied, &granted, &needs));
    assert_null(limits_shortfall(&applied, &needs));

    assert_true(limits_outgrown(VERDICT_NO_MEMORY, &applied, &granted, &needs));
    assert_string_equal(limits_shortfall(&applied, &needs)->key, "memory");
    assert_null(limits_shortfall(&granted, &needs));
}

TEST(batch_sizes_grow_slowly_and_shrink_at_once)
{
    size_t batch_size = next_batch_size(1, 1000);
    assert_int_equal(batch_size, 2);
    for (int i = 0; i < 1000; i++)
        batch_size = next_batch_size(batch_size, 0);
    assert_int_equal(batch_size, CLUSTER_MAX_BATCH_SIZE);
    assert_int_equal(next_batch_size(batch_size, 2000000), 4);
    assert_int_equal(next_batch_size(batch_size, INT64_MAX), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_a_machines_own_lower_limit_excuses_a_job),
        cmocka_unit_test(batch_sizes_grow_slowly_and_shrink_at_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
