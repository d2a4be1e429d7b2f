#include "scanner/printer.h"

#include "base/buffer.h"
#include "host/output.h"
#include "support/random.h"
#include "support/unit.h"

#include <inttypes.h>
#include <stdio.h>

struct bench {
    struct output output;
    struct printer printer;
};

static struct printer *start(struct bench *bench, size_t limit)
{
    assert_true(output_open(&bench->output, limit));
    printer_open(&bench->printer, &bench->output.services);
    return &bench->printer;
}

static void assert_printed(struct bench *bench, const char *text)
{
    printer_close(&bench->printer);
    assert_int_equal(bench->output.verdict, VERDICT_SOLVED);
    assert_int_equal(bench->output.size, strlen(text));
    assert_memory_equal(bench->output.arena.data, text, strlen(text));
    output_close(&bench->output);
}

TEST(prints_numbers_as_printf_does)
{
    struct bench bench;
    struct printer *printer = start(&bench, 1 << 24);
    struct random random = {1};
    SCOPED_BUFFER(expected);
    for (uint64_t round = 0; round < 100000; round++) {
        uint64_t bits = random_next(&random) >> random_below(&random, 64);
        int64_t negated = (int64_t)(round % 2 ? bits : -bits);
        int width = (int)random_below(&random, 24);
        printer_number(printer, round);
        printer_char(printer, ' ');
        printer_number(printer, bits);
        printer_text(printer, ", ");
        printer_signed(printer, negated, width);
        buffer_format(&expected, "%" PRIu64 " %" PRIu64 ", %*" PRId64, round, bits, width, negated);
    }
    assert_printed(&bench, buffer_text(&expected));
}

TEST(prints_the_edges)
{
    struct bench bench;
    struct printer *printer = start(&bench, 1000);
    printer_number(printer, UINT64_MAX);
    printer_signed(printer, INT64_MIN, 21);
    printer_signed(printer, 99999999, 9);
    printer_signed(printer, 100000000, 10);
    printer_format(printer, " %s", "and");
    printer_signed(printer, 0, 2);
    assert_printed(&bench, "18446744073709551615 -9223372036854775808 99999999 100000000 and 0");
}

TEST(counts_as_printf_does)
{
    struct decimal_counter counter = decimal_counter_start(1);
    for (unsigned number = 1; number <= 100000; number++) {
        char counted[DECIMAL_ROOM + 1], expected[DECIMAL_ROOM];
        *decimal_count(counted, &counter) = '\0';
        snprintf(expected, sizeof expected, "%u", number);
        assert_string_equal(counted, expected);
    }
}

TEST(only_a_list_that_was_cut_gets_an_ending)
{
    struct bench bench;
    struct printer *printer = start(&bench, 1000);
    printer_end_list(printer, "", 1000);
    printer_end_list(printer, "  ", 1001);
    assert_printed(&bench, "  ... and 1 more (1001 in all)\n");
}

TEST(a_result_may_fill_its_limit)
{
    struct bench bench;
    printer_number(start(&bench, 3), 123);
    assert_printed(&bench, "123");
}

TEST(printing_goes_on_harmlessly_past_the_limit)
{
    struct bench bench;
    struct printer *printer = start(&bench, 1000);
    assert_false(printer_failed(printer));
    for (uint64_t number = 0; number < 100000; number++)
        printer_number(printer, number);
    printer_format(printer, "%d", 1);
    assert_true(printer_failed(printer));
    printer_close(printer);
    assert_int_equal(bench.output.verdict, VERDICT_OUTPUT_TOO_LARGE);
    output_close(&bench.output);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(prints_numbers_as_printf_does),
        cmocka_unit_test(prints_the_edges),
        cmocka_unit_test(counts_as_printf_does),
        cmocka_unit_test(only_a_list_that_was_cut_gets_an_ending),
        cmocka_unit_test(a_result_may_fill_its_limit),
        cmocka_unit_test(printing_goes_on_harmlessly_past_the_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
