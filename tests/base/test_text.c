/* Escaping, and numbers with units. */
#include "base/escape.h"
#include "base/memory.h"
#include "base/quantity.h"
#include "support/unit.h"

TEST(escaping_keeps_what_is_printable_and_nothing_else)
{
    static const struct {
        const char *raw, *shown;
        size_t columns;
    } cases[] = {
        {"plain text", "plain text", 10},
        {"a\\n\n\t\r", "a\\\\n\\n\\t\\r", 10},
        {"\x1b[2J\x7f", "\\x1b[2J\\x7f", 11},
        {"caf\xc3\xa9", "caf\xc3\xa9", 4},
        {"\xe6\x97\xa5", "\xe6\x97\xa5", 2},
        {"caf\xe9", "caf\\xe9", 7},
        {"\xe6\x97", "\\xe6\\x97", 8},                    /* cut short */
        {"\xc0\xaf", "\\xc0\\xaf", 8},                    /* overlong */
        {"\xed\xa0\x80", "\\xed\\xa0\\x80", 12},          /* a surrogate */
        {"\xf4\x90\x80\x80", "\\xf4\\x90\\x80\\x80", 16}, /* past Unicode */
        {"\xc2\x9b", "\\xc2\\x9b", 8},                    /* a terminal's CSI */
        {"\xe2\x80\x8f", "\\xe2\\x80\\x8f", 12},          /* the right-to-left mark */
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        SCOPED_BUFFER(shown);
        assert_int_equal(escape_text(&shown, cases[i].raw), cases[i].columns);
        assert_string_equal(buffer_text(&shown), cases[i].shown);
    }
}

TEST(quantities_parse_and_print_back)
{
    static const struct {
        enum quantity kind;
        const char *text, *shown;
        int64_t value;
    } cases[] = {
        {QUANTITY_COUNT, "-3", "-3", -3},          {QUANTITY_SIZE, "1025", "1025", 1025},
        {QUANTITY_SIZE, "2048K", "2M", 2 << 20},   {QUANTITY_SIZE, "3 G", "3G", INT64_C(3) << 30},
        {QUANTITY_DURATION, "0", "0ms", 0},        {QUANTITY_DURATION, "1500ms", "1500ms", 1500},
        {QUANTITY_DURATION, "120s", "2m", 120000}, {QUANTITY_DURATION, "1h", "1h", 3600000},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        int64_t value;
        struct problem problem;
        assert_true(quantity_parse(cases[i].kind, cases[i].text, -5, INT64_MAX, &value, &problem));
        assert_int_equal(value, cases[i].value);
        struct quantity_text shown = quantity_show(cases[i].kind, value);
        assert_string_equal(shown.text, cases[i].shown);
    }
}

TEST(a_bad_quantity_is_explained)
{
    static const struct {
        enum quantity kind;
        const char *text, *part;
    } cases[] = {
        {QUANTITY_DURATION, "5", "with ms, s, m, h or d"},
        {QUANTITY_DURATION, "1.5s", "a whole number"},
        {QUANTITY_SIZE, "1m", "with K, M or G"},
        {QUANTITY_SIZE, "", "found ''"},
        {QUANTITY_COUNT, "0x10", "a whole number"},
        {QUANTITY_COUNT, "-1", "from 0 to"},
        {QUANTITY_COUNT, "99999999999999999999", "from 0 to"},
        {QUANTITY_SIZE, "17179869184G", "from 0 to"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        int64_t value;
        struct problem problem;
        assert_false(quantity_parse(cases[i].kind, cases[i].text, 0, INT64_MAX, &value, &problem));
        assert_contains(problem.text, cases[i].part);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(escaping_keeps_what_is_printable_and_nothing_else),
        cmocka_unit_test(quantities_parse_and_print_back),
        cmocka_unit_test(a_bad_quantity_is_explained),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
