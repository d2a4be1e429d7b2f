/* Each operation, against the same thing done a byte at a time. */
#include "vector/operations.h"

#include "support/random.h"
#include "support/unit.h"
#include "vector/tokens.h"

#include <stdio.h>
#include <stdlib.h>

#define ROUNDS 5000

static void fill(struct random *random, void *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        ((uint8_t *)bytes)[i] = (uint8_t)random_next(random);
}

TEST(classifies_every_byte_in_every_lane)
{
    static const vector_set set = {VECTOR_MEMBER(' '), VECTOR_MEMBER('\n'), VECTOR_MEMBER('?')};
    for (unsigned first = 0; first < 256; first++) {
        uint8_t bytes[VECTOR_SIZE];
        for (unsigned i = 0; i < VECTOR_SIZE; i++)
            bytes[i] = (uint8_t)(first + i);
        vector_bytes members = vector_among(vector_load(bytes), set);
        vector_bytes others = tokens_non_digits(vector_load(bytes));
        for (unsigned i = 0; i < VECTOR_SIZE; i++) {
            assert_int_equal(members[i], -(bytes[i] == ' ' || bytes[i] == '\n' || bytes[i] == '?'));
            assert_int_equal(others[i], -(bytes[i] < '0' || bytes[i] > '9'));
        }
    }
}

TEST(selects_by_a_mask_and_gives_its_bits)
{
    struct random random = {1};
    for (int round = 0; round < ROUNDS; round++) {
        uint64_t bits = random_next(&random);
        vector_bytes masks[WINDOW_VECTORS] = {{0}}, yes;
        for (size_t i = 0; i < WINDOW_SIZE; i++)
            masks[i / VECTOR_SIZE][i % VECTOR_SIZE] = bits >> i & 1 ? -1 : 0;
        assert_int_equal(vector_bits(masks), bits);

        int8_t no;
        fill(&random, &yes, sizeof yes);
        fill(&random, &no, sizeof no);
        vector_bytes selected = vector_select(masks[0], yes, vector_repeat(&no));
        for (size_t i = 0; i < VECTOR_SIZE; i++)
            assert_int_equal(selected[i], bits >> i & 1 ? yes[i] : no);
    }
}

TEST(finds_any_bit)
{
    assert_false(vector_any((vector_words){0}));
    for (size_t bit = 0; bit < 8 * sizeof(vector_words); bit++) {
        vector_words words = {0};
        words[bit / 64] = (uint64_t)1 << bit % 64;
        assert_true(vector_any(words));
    }
}

TEST(converts_numbers_whatever_precedes_them)
{
    enum { STRIDE = 3, CELL = WORD_SIZE + 1 };
    struct random random = {1};
    for (int round = 0; round < ROUNDS; round++) {
        char text[VECTOR_WORDS][CELL];
        uint16_t ends[VECTOR_WORDS * STRIDE];
        size_t starts[VECTOR_WORDS];
        fill(&random, text, sizeof text);
        for (size_t i = 0; i < VECTOR_WORDS; i++) {
            starts[i] = random_below(&random, WORD_SIZE);
            for (size_t at = starts[i]; at < WORD_SIZE; at++)
                text[i][at] = (char)('0' + random_below(&random, 10));
            if (starts[i] > 0)
                text[i][starts[i] - 1] = ' ';
            text[i][WORD_SIZE] = '\0';
            ends[i * STRIDE] = (uint16_t)(i * CELL + WORD_SIZE);
        }
        vector_words words = vector_gather((const char *)text, ends, STRIDE);
        vector_words extent = tokens_extent(tokens_non_digits((vector_bytes)words));
        for (size_t i = 0; i < VECTOR_WORDS; i++) {
            assert_int_equal(tokens_number(words, extent)[i],
                             strtoul(&text[i][starts[i]], NULL, 10));
            assert_int_equal(tokens_overflow(extent)[i], starts[i] == 0);
        }
    }
}

TEST(lists_the_bits_of_a_window)
{
    struct random random = {1};
    for (int round = 0; round < ROUNDS; round++) {
        uint64_t any = random_next(&random), bits = round ? any & ~(any << 1) : 0xaaaaaaaaaaaaaaaa;
        size_t window = (size_t)random_below(&random, TOKENS_SPAN / WINDOW_SIZE) * WINDOW_SIZE;
        uint16_t ends[1 + TOKENS_SLACK] = {7};
        size_t count = tokens_list(ends, 1, window, bits), next = 1;
        for (size_t i = 0; i < WINDOW_SIZE; i++)
            if (bits >> i & 1)
                assert_int_equal(ends[next++], window + i);
        assert_int_equal(count, next);
        assert_int_equal(ends[0], 7);
    }
}

int VECTOR_NAME(test_operations)(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(classifies_every_byte_in_every_lane),
        cmocka_unit_test(selects_by_a_mask_and_gives_its_bits),
        cmocka_unit_test(finds_any_bit),
        cmocka_unit_test(converts_numbers_whatever_precedes_them),
        cmocka_unit_test(lists_the_bits_of_a_window),
    };
    printf("Vectors of %d bytes\n", VECTOR_SIZE);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
