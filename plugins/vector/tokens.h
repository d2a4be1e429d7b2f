/* Finds many tokens at once, for the readers' fast paths.
 *
 * To look for a token's end only when the one before it is known would leave the processor idle. So
 * a reader first turns each window of text into a bit for each byte, and lists where the tokens
 * end. Then it gathers the tokens, one to a word, and checks and converts them side by side. */
#ifndef VECTOR_TOKENS_H
#define VECTOR_TOKENS_H

#include "vector/vector.h"

enum {
    TOKENS_SPAN = 16384,                /* The most text that one list covers. */
    TOKENS_SLACK = WINDOW_SIZE / 2 + 4, /* How many ends tokens_list() may write. */
};

/* For each eight bits, of which no two neighbours are set: which are set, and how many. */
extern __attribute__((visibility("hidden"))) const struct tokens_table {
    uint16_t places[256][4];
    uint8_t counts[256];
} tokens_table;

/* How much of the text from `at` one list may cover, in whole windows. */
static inline size_t tokens_span(const char *at, const char *end)
{
    return end - at < TOKENS_SPAN ? (size_t)(end - at) / WINDOW_SIZE * WINDOW_SIZE : TOKENS_SPAN;
}

/* Adds the offset of each of a window's `bits`, which are never neighbours, to a list that has
 * `count` entries. Returns its new count. Nothing branches on the bits: they cannot be predicted.
 */
static inline size_t tokens_list(uint16_t *ends, size_t count, size_t window, uint64_t bits)
{
    const uint64_t each = 0x0001000100010001;
    uint64_t offsets = window * each;
#pragma GCC unroll 8
    for (int byte = 0; byte < WORD_SIZE; byte++, bits >>= 8, offsets += 8 * each) {
        uint64_t four;
        memcpy(&four, tokens_table.places[bits & 0xff], sizeof four);
        four += offsets;
        memcpy(ends + count, &four, sizeof four);
        count += tokens_table.counts[bits & 0xff];
    }
    return count;
}

/* The mask of each gathered word's token: its bytes up to the first of the mask `gaps`. */
static inline vector_words tokens_extent(vector_bytes gaps)
{
    return ((vector_words)gaps - 1) & ~(vector_words)gaps;
}

/* Not zero for a token that fills its word, and so may be longer. */
static inline vector_words tokens_overflow(vector_words extent)
{
    return extent >> 63;
}

/* The mask of the bytes that are no digits. The sum makes the digits the ten lowest. */
static inline vector_bytes tokens_non_digits(vector_bytes bytes)
{
    return (vector_bytes)((vector_unsigned)bytes + (128 - '0')) > INT8_MIN + 9;
}

/* The number in each word, whose bytes within `extent` are digits. */
static inline vector_words tokens_number(vector_words words, vector_words extent)
{
    return vector_decimal(words & extent & 0x0f0f0f0f0f0f0f0f);
}

#endif
