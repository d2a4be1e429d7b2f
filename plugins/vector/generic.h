/* vector.h, for any processor. On x86-64 this becomes SSE2. */
#ifndef VECTOR_GENERIC_H
#define VECTOR_GENERIC_H

#include <endian.h>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

static inline vector_bytes vector_repeat(const int8_t *byte)
{
    return (vector_bytes){0} + *byte;
}

/* The set is a constant, so this unrolls to one comparison for each member. */
static inline vector_bytes vector_among(vector_bytes bytes, const vector_set set)
{
    vector_bytes mask = {0};
#pragma GCC unroll 16
    for (size_t i = 0; i < sizeof(vector_set); i++)
        if (set[i])
            mask |= bytes == (int8_t)set[i];
    return mask;
}

static inline vector_bytes vector_select(vector_bytes mask, vector_bytes yes, vector_bytes no)
{
    return (yes & mask) | (no & ~mask);
}

static inline uint64_t vector_bits(const vector_bytes masks[WINDOW_VECTORS])
{
    uint64_t bits = 0;
#ifdef __SSE2__
    for (size_t i = 0; i < WINDOW_VECTORS; i++)
        bits |= (uint64_t)_mm_movemask_epi8((__m128i)masks[i]) << i * VECTOR_SIZE;
#else
    for (size_t i = 0; i < WINDOW_SIZE; i++)
        bits |= (uint64_t)(masks[i / VECTOR_SIZE][i % VECTOR_SIZE] & 1) << i;
#endif
    return bits;
}

static inline bool vector_any(vector_words words)
{
    return (words[0] | words[1]) != 0;
}

static inline vector_words vector_gather(const char *text, const uint16_t *ends, size_t stride)
{
    uint64_t first, second;
    memcpy(&first, text + ends[0] - WORD_SIZE, WORD_SIZE);
    memcpy(&second, text + ends[stride] - WORD_SIZE, WORD_SIZE);
    return (vector_words){be64toh(first), be64toh(second)};
}

/* Each step joins neighbours, in lanes of 16 bits, which every processor can multiply. */
static inline vector_words vector_decimal(vector_words digits)
{
    typedef uint16_t vector_pairs __attribute__((vector_size(VECTOR_SIZE)));
    vector_pairs twos = ((vector_pairs)digits & 0xff) + ((vector_pairs)digits >> 8) * 10;
    vector_pairs fours = twos + (vector_pairs)((vector_words)twos >> 16) * 100;
    return ((vector_words)fours & 0xffff) + ((vector_words)fours >> 32 & 0xffff) * 10000;
}

#endif
