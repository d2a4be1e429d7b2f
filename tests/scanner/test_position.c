#include "scanner/position.h"

#include "base/buffer.h"
#include "base/memory.h"
#include "support/random.h"
#include "support/unit.h"

TEST(counts_lines_and_columns_over_any_distance)
{
    static const char *const line_ends[] = {"\n", "\r\n", "\r "};
    struct random random = {1};
    for (uint32_t round = 0; round < 3000; round++) {
        SCOPED_BUFFER(text);
        uint64_t line = 1, column = 1;
        for (uint32_t count = round % 400; count > 0; count--, column++) {
            if (random_below(&random, 2 + round % 7 * 20) > 0) {
                buffer_add_text(&text, random_below(&random, 150) ? "a" : "\u20ac");
                continue;
            }
            const char *line_end = line_ends[random_below(&random, COUNT_OF(line_ends))];
            buffer_add_text(&text, line_end);
            line++;
            column = line_end[1] == ' ';
        }
        struct position position = position_start(buffer_text(&text));
        position_advance(&position, text.data + text.size);
        assert_int_equal(position.line, line);
        assert_int_equal(position.column, column);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(counts_lines_and_columns_over_any_distance)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
