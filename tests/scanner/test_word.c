#include "scanner/word.h"

#include "support/random.h"
#include "support/unit.h"

#include <stdlib.h>

TEST(finds_the_first_byte_that_is_no_digit)
{
    for (int at = 0; at < WORD_SIZE; at++) {
        for (int byte = 0; byte < 256; byte++) {
            char text[] = "09090909";
            text[at] = (char)byte;
            uint64_t marks = word_non_digits(word_load(text));
            if (byte >= '0' && byte <= '9')
                assert_int_equal(marks, 0);
            else
                assert_int_equal(marks & -marks, (uint64_t)0x80 << 8 * at);
        }
    }
}

TEST(converts_digits_whatever_follows_them)
{
    struct random random = {1};
    for (int round = 0; round < 20000; round++) {
        char text[WORD_SIZE + 1] = "";
        size_t count = 1 + random_below(&random, WORD_SIZE);
        for (size_t i = 0; i < count; i++)
            text[i] = (char)('0' + random_below(&random, 10));
        unsigned long number = strtoul(text, NULL, 10);
        for (size_t i = count; i < WORD_SIZE; i++)
            text[i] = (char)random_next(&random);

        assert_int_equal(word_number(word_load(text), count), number);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(finds_the_first_byte_that_is_no_digit),
        cmocka_unit_test(converts_digits_whatever_follows_them),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
