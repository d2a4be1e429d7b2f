/* The fast path: that it takes what it should, and nothing else. */
#include "strategy/fast.h"

#include "base/memory.h"
#include "host/output.h"
#include "strategy/reader.h"
#include "support/unit.h"

#include <stdlib.h>

#define CONDITION \
    " MY LAST1 = TRADE and\r\n\tyourlast2#null Or Your Last 1=Cheat AND MYLAST2#CHEAT "
#define PROGRAM "IF" CONDITION "THEN CHEAT ELSE TRADE."

struct reading {
    uint32_t table;
    size_t offset; /* Where the reader stopped. */
    struct diagnostic diagnostic;
};

static struct reading read_program(struct output *output, const char *text, size_t size, bool plain)
{
    char *exact = memcpy(memory_zeroed(size), text, size);
    struct reader reader = {.path = plain ? PATH_PLAIN : PATH_FAST};
    struct reading reading = {0};
    output_reset(output);
    lexer_open(&reader.lexer, &(struct scanner){exact, exact, exact + size, "", &output->services});
    reader_program(&reader, &reading.table);
    reading.offset = scanner_offset(&reader.lexer.scanner);
    reading.diagnostic = output->diagnostic;
    free(exact);
    return reading;
}

static void assert_agree(struct output *output, const char *text, size_t size)
{
    struct reading fast = read_program(output, text, size, false);
    struct reading plain = read_program(output, text, size, true);
    assert_int_equal(fast.table, plain.table);
    assert_int_equal(fast.offset, plain.offset);
    assert_string_equal(fast.diagnostic.message, plain.diagnostic.message);
}

TEST(takes_every_word_with_any_spacing_and_case)
{
    static const char text[] = PROGRAM;
    uint32_t holds;
    assert_ptr_equal(strategy_read_fast(text + strlen("IF"), text + strlen(text), &holds),
                     strstr(text, "THEN"));
}

TEST(the_paths_agree_on_every_cut_and_every_wrong_byte)
{
    struct output output;
    assert_true(output_open(&output, 1));
    char text[] = PROGRAM;
    for (size_t at = 0, size = strlen(text); at < size; at++) {
        assert_agree(&output, text, at + 1);
        for (int byte = 0; byte < 256; byte++) {
            text[at] = (char)byte;
            assert_agree(&output, text, size);
        }
        text[at] = PROGRAM[at];
    }
    output_close(&output);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(takes_every_word_with_any_spacing_and_case),
        cmocka_unit_test(the_paths_agree_on_every_cut_and_every_wrong_byte),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
