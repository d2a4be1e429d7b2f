/* From a byte offset to a line, a column, an excerpt and a caret. */
#include "host/diagnostic.h"
#include "support/unit.h"

#include "base/memory.h"

static struct diagnostic locate(const char *text, size_t offset)
{
    struct diagnostic diagnostic;
    diagnostic_set(&diagnostic, "wrong");
    diagnostic_locate(&diagnostic, text, strlen(text), offset);
    return diagnostic;
}

static void assert_printed(struct diagnostic diagnostic, const char *name, const char *expected)
{
    SCOPED_BUFFER(text);
    diagnostic_print(&diagnostic, name, &text);
    assert_string_equal(buffer_text(&text), expected);
}

TEST(finds_the_line_and_the_column)
{
    static const struct {
        const char *text;
        size_t offset, line, column;
    } rows[] = {
        {"", 0, 1, 1},
        {"a\nbc", 3, 2, 2},
        {"a\r\nbc", 4, 2, 2},
        {"a\rbc", 3, 2, 2},
        {"\n\r\n\rx", 4, 4, 1},
        {"a\r\nb", 2, 1, 2},         /* Inside a line end. */
        {"ab\n\n", 4, 1, 3},         /* The end of the input. */
        {"ab", 99, 1, 3},            /* Past it. */
        {"\xef\xbb\xbfxy", 4, 1, 2}, /* A byte-order mark takes no column. */
        {"\xef\xbb\xbfxy", 1, 1, 1},
        {"\xc3\xa9\xe2\x82\xac\xf0\x9f\x98\x80x", 9, 1, 4},
        {"x\xe2\x82\xac", 3, 1, 2}, /* Inside a character. */
        {"\xa0\xa0x", 2, 1, 3},     /* Latin-1. */
        {"\xe9\xa0x", 2, 1, 3},
        {"\xc2\xa0\xa0x", 3, 1, 3},
        {"x\xe2\x82", 3, 1, 4}, /* Cut short. */
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        struct diagnostic found = locate(rows[i].text, rows[i].offset);
        if (found.line != rows[i].line || found.column != rows[i].column)
            fail_msg("row %zu: %zu:%zu", i, (size_t)found.line, (size_t)found.column);
    }
}

TEST(the_caret_stays_under_its_byte_after_escaping)
{
    assert_printed(locate("\t\x1b\xc3\xa9x\ny", 4), "a\nb",
                   "a\\nb:1:4: error: wrong\n"
                   "     \\x1b\xc3\xa9x\n"
                   "          ^\n");
}

TEST(no_excerpt_without_a_place_or_a_line)
{
    assert_printed((struct diagnostic){.message = "a\nb"}, "job", "job: error: a\\nb\n");
    assert_printed(locate("", 0), "job", "job:1:1: error: wrong\n");
}

TEST(a_long_line_is_cut_between_characters_around_the_place)
{
    SCOPED_BUFFER(line);
    for (int i = 0; i < 100; i++)
        buffer_add_text(&line, "\xe2\x82\xac");
    for (size_t offset = 0; offset <= line.size; offset++) {
        struct diagnostic found = locate(buffer_text(&line), offset);
        size_t start = offset / 3 * 3 - found.caret;
        assert_int_equal(found.column, offset / 3 + 1);
        assert_in_range(found.excerpt_size, found.caret, DIAGNOSTIC_EXCERPT_SIZE);
        assert_int_equal(found.excerpt_size % 3, 0);
        assert_memory_equal(found.excerpt, line.data, found.excerpt_size);
        assert_int_equal(found.cut_before, start > 0);
        assert_int_equal(found.cut_after, start + found.excerpt_size < line.size);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(finds_the_line_and_the_column),
        cmocka_unit_test(the_caret_stays_under_its_byte_after_escaping),
        cmocka_unit_test(no_excerpt_without_a_place_or_a_line),
        cmocka_unit_test(a_long_line_is_cut_between_characters_around_the_place),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
