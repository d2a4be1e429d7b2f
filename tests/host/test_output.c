/* The services that a plugin writes its result with. */
#include "host/output.h"
#include "support/unit.h"

#define LIMIT ((size_t)5 << 20) /* More than one step of the arena. */

static int open_output(void **state)
{
    *state = test_malloc(sizeof(struct output));
    if (!output_open(*state, LIMIT))
        return -1;
    output_reset(*state);
    return 0;
}

static int close_output(void **state)
{
    output_close(*state);
    test_free(*state);
    return 0;
}

static void fill_until(struct output *output, size_t size)
{
    assert_true(spoold_printf(&output->services, "%*s", (int)(size - output->size), "x"));
}

static void keeps_the_order_of_all_three_ways_to_write(void **state)
{
    struct output *output = *state;
    spoold_write(&output->services, "a\0", 2);
    spoold_write(&output->services, NULL, 0);
    spoold_printf(&output->services, "%d", 42);
    memset(spoold_reserve(&output->services, 4), 'z', 4);
    spoold_commit(&output->services, 1);
    assert_int_equal(output->size, 5);
    assert_memory_equal(output->arena.data, "a\00042z", 5);
}

static void formats_text_of_every_length(void **state)
{
    struct output *output = *state;
    for (size_t size = 1; size < 600; size++) {
        fill_until(output, output->size + size);
        assert_int_equal(output->arena.data[output->size - 1], 'x');
    }
    assert_int_equal(output->size, 599 * 600 / 2);
}

static void only_committed_bytes_count_towards_the_limit(void **state)
{
    struct output *output = *state;
    fill_until(output, LIMIT - 1);
    memset(spoold_reserve(&output->services, SPOOLD_RESERVE_MAX), 'z', SPOOLD_RESERVE_MAX);
    spoold_commit(&output->services, 1);
    assert_int_equal(output->verdict, VERDICT_SOLVED);
    assert_non_null(spoold_reserve(&output->services, 1));
    spoold_commit(&output->services, 1);
    assert_int_equal(output->verdict, VERDICT_OUTPUT_TOO_LARGE);
}

static void the_first_failure_sticks_until_the_next_job(void **state)
{
    struct output *output = *state;
    assert_false(spoold_write(&output->services, "", SIZE_MAX));
    assert_false(spoold_write(&output->services, "a", 1));
    assert_false(spoold_printf(&output->services, "a"));
    assert_null(spoold_reserve(&output->services, 1));
    spoold_error(&output->services, 0, "too late");
    assert_int_equal(output->verdict, VERDICT_OUTPUT_TOO_LARGE);

    output_reset(output);
    spoold_error(&output->services, 3, "first %d", 1);
    spoold_error(&output->services, 4, "second");
    assert_string_equal(output->diagnostic.message, "first 1");
    assert_int_equal(output->error_offset, 3);
}

static void misuse_fails_the_job(void **state)
{
    struct output *output = *state;
    assert_null(spoold_reserve(&output->services, SPOOLD_RESERVE_MAX + 1));
    assert_contains(output->diagnostic.message, "reserved more than");

    output_reset(output);
    assert_non_null(spoold_reserve(&output->services, 8));
    spoold_commit(&output->services, 4);
    spoold_commit(&output->services, 4);
    assert_contains(output->diagnostic.message, "committed more than");
    assert_int_equal(output->size, 4);
}

#define WITH_OUTPUT(test) cmocka_unit_test_setup_teardown(test, open_output, close_output)

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_OUTPUT(keeps_the_order_of_all_three_ways_to_write),
        WITH_OUTPUT(formats_text_of_every_length),
        WITH_OUTPUT(only_committed_bytes_count_towards_the_limit),
        WITH_OUTPUT(the_first_failure_sticks_until_the_next_job),
        WITH_OUTPUT(misuse_fails_the_job),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
