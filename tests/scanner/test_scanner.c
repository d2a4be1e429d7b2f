#include "scanner/scanner.h"

#include "support/answer.h"
#include "support/unit.h"

#include <inttypes.h>

/* A small format: "sum", then numbers to 1000 on the same line, separated by blanks or commas. */
static enum spoold_status sum(const struct spoold_input *input, struct spoold_output *output)
{
    struct scanner scanner;
    if (!scanner_open(&scanner, input, output))
        return SPOOLD_ERROR;
    scanner.separators = ",";
    scanner_skip_space(&scanner);
    if (!scanner_word(&scanner, "sum"))
        return scanner_expected(&scanner, "'sum'");

    uint64_t total = 0, number;
    do {
        if (!scanner_take(&scanner, ","))
            scanner_skip_blanks(&scanner);
        if (!scanner_number(&scanner, 1000, &number))
            return scanner_expected(&scanner, "a number to %d", 1000);
        total += number;
    } while (!scanner_at_line_end(&scanner));
    spoold_printf(output, "%" PRIu64, total);
    return SPOOLD_OK;
}

SPOOLD_PLUGIN(.name = "sum", .version = "1", .summary = "Adds", .process = sum);

static void rejects(const char *text, const char *part)
{
    assert_rejects(&spoold_plugin, "", text, part);
}

TEST(blanks_line_ends_and_case_mean_nothing)
{
    assert_solves(&spoold_plugin, "", "sum 1 2,3", "6");
    assert_solves(&spoold_plugin, "", "\ufeff\r\n \r\tSuM\u00a0 1\t2\u202f3\u2007\xa0 4\r", "10");
}

TEST(numbers_are_bounded_and_whole_tokens)
{
    assert_solves(&spoold_plugin, "", "sum 1000 0 0000000000000000000000000007", "1007");
    rejects("sum 1001", "input:1:5: error: expected a number to 1000, found '1001'");
    rejects("sum 18446744073709551617", "found '18446744073709551617'");
    rejects("sum -1", "found '-1'");
    rejects("sum 1.5", "found '1.5'");
    rejects("sum 12x,3", "found '12x'");
}

TEST(words_are_whole_tokens)
{
    rejects("summary 1", "expected 'sum', found 'summary'");
    rejects("su", "found 'su'");
    rejects("s", "found 's'");
}

TEST(errors_name_what_is_no_token)
{
    rejects("sum", "found the end of the file");
    rejects("sum\n1", "found the end of the line");
    rejects("sum 1, 2", "found a blank");
    rejects("sum 1,,2", "found ','");

    struct answer answer = answer_bytes(&spoold_plugin, "", "sum\0 1", 6);
    assert_contains(answer.text, "expected 'sum', found a NUL byte");
    answer_free(&answer);
}

TEST(a_long_token_is_cut_between_characters)
{
    rejects("abcdefghijklmnopqrstuvwx", "found 'abcdefghijklmnopqrstuvwx'");
    rejects("abcdefghijklmnopqrstuvwxy", "found 'abcdefghijklmnopqrstuvwx...'");
    rejects("abcdefghijklmnopqrstuvw\u20acy", "found 'abcdefghijklmnopqrstuvw\u20ac...'");
}

TEST(characters_that_share_bytes_with_a_blank_are_no_blanks)
{
    rejects("voil\u00e0! 1", "found 'voil\u00e0!'");
    rejects("sum \u00a31", "found '\u00a31'");
    rejects("sum \u20ac1", "found '\u20ac1'");
    rejects("sum \xc2", "expected a number");
}

TEST(a_file_of_nothing_is_empty)
{
    rejects("", "input:1:1: error: expected a job, found an empty file");
    rejects("\ufeff", "an empty file");
    rejects(" \r\n\u00a0\n", "an empty file");
}

TEST(a_probe_reads_utf16_as_far_as_its_sample_goes)
{
    char wide[2 * SPOOLD_PROBE_SIZE] = {0};
    for (size_t i = 0; i < sizeof wide; i += 2)
        wide[i] = '7';
    struct scanner scanner;
    struct scanner_sample sample;
    scanner_open_probe(&scanner, &sample, wide, sizeof wide);
    assert_true(scanner_numeral(&scanner));
    assert_int_equal(scanner_offset(&scanner), SPOOLD_PROBE_SIZE / 2);
    assert_int_equal(scanner_peek(&scanner), SCANNER_END);
}

TEST(errors_name_invisible_characters)
{
    rejects("s\u00adum 1", "found 's<U+00AD>um'");
    rejects("sum \u200b1\ufeff", "found '<U+200B>1<U+FEFF>'");
    rejects("sum 1\U000e0001", "found '1<U+E0001>'");
    rejects("sum \x1a 1", "found '<U+001A>'");
    rejects("sum \x85", "found '\\x85'"); /* In Windows-1252 it is an ellipsis. */
    rejects("\1\1\1\1\1\1\1\1\1\1\1\1\1\1\1\1\1\1\1\1\1\1\1\1\1", "<U+0001>...'");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(blanks_line_ends_and_case_mean_nothing),
        cmocka_unit_test(numbers_are_bounded_and_whole_tokens),
        cmocka_unit_test(words_are_whole_tokens),
        cmocka_unit_test(errors_name_what_is_no_token),
        cmocka_unit_test(a_long_token_is_cut_between_characters),
        cmocka_unit_test(characters_that_share_bytes_with_a_blank_are_no_blanks),
        cmocka_unit_test(a_file_of_nothing_is_empty),
        cmocka_unit_test(a_probe_reads_utf16_as_far_as_its_sample_goes),
        cmocka_unit_test(errors_name_invisible_characters),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
