/* Makes each of a job's allocations fail in turn. */
#include "jobs.h"
#include "support/answer.h"
#include "support/unit.h"

#include <stdlib.h>

/* The linker's hooks take no context. While `armed`, the allocation that counts down to 0 fails. */
static struct {
    bool armed;
    int countdown;
} fault;

static bool fails(void)
{
    return fault.armed && --fault.countdown == 0;
}

void *__real_malloc(size_t size), *__wrap_malloc(size_t size);
void *__real_calloc(size_t count, size_t size), *__wrap_calloc(size_t count, size_t size);
void *__real_realloc(void *memory, size_t size), *__wrap_realloc(void *memory, size_t size);

void *__wrap_malloc(size_t size)
{
    return fails() ? NULL : __real_malloc(size);
}

void *__wrap_calloc(size_t count, size_t size)
{
    return fails() ? NULL : __real_calloc(count, size);
}

void *__wrap_realloc(void *memory, size_t size)
{
    return fails() ? NULL : __real_realloc(memory, size);
}

static enum spoold_status process(const struct spoold_input *input, struct spoold_output *output)
{
    fault.armed = true;
    enum spoold_status status = spoold_plugin.process(input, output);
    fault.armed = false;
    return status;
}

TEST(every_failed_allocation_is_reported)
{
    struct spoold_plugin plugin = spoold_plugin;
    plugin.process = process;
    char *job = job_random(&(struct random){6}, 200, 4);
    int nth = 0;
    do {
        fault.countdown = ++nth;
        struct answer answer = answer_text(&plugin, "format=json", job);
        assert_int_equal(answer.verdict, fault.countdown > 0 ? VERDICT_SOLVED : VERDICT_NO_MEMORY);
        answer_free(&answer);
    } while (fault.countdown <= 0);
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
