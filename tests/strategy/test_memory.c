/* Makes each of a job's allocations fail in turn. */
#include "jobs.h"
#include "support/answer.h"
#include "support/failing_allocator.h"
#include "support/unit.h"

#include <stdlib.h>

TEST(every_failed_allocation_is_reported)
{
    struct spoold_plugin plugin = spoold_plugin;
    char *job = job_random(&(struct random){6}, 200, 4);
    size_t nth = 0;
    for (bool failed = true; failed;) {
        plugin.process = allocator_wrap(spoold_plugin.process, ++nth);
        struct answer answer = answer_text(&plugin, "format=json", job);
        failed = allocator_disarm();
        assert_int_equal(answer.verdict, failed ? VERDICT_NO_MEMORY : VERDICT_SOLVED);
        answer_free(&answer);
    }
    assert_true(nth > 6);
    free(job);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_failed_allocation_is_reported),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
