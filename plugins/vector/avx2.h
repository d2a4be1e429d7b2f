/* vector.h, with AVX2. */
#ifndef VECTOR_AVX2_H
#define VECTOR_AVX2_H

#include <immintrin.h>

/* Left to itself, gcc takes the byte through an integer register, which is twice as slow. */
static inline vector_bytes vector_repeat(const int8_t *byte)
{
    vector_bytes bytes;
    __asm__("vpbroadcastb %1, %0" : "=x"(bytes) : "m"(*byte));
    return bytes;
}

static inline vector_bytes vector_among(vector_bytes bytes, const vector_set set)
{
    __m256i table = _mm256_broadcastsi128_si256(_mm_loadu_si128((const void *)set));
    return bytes == (vector_bytes)_mm256_shuffle_epi8(table, (__m256i)bytes);
}

static inline vector_bytes vector_select(vector_bytes mask, vector_bytes yes, vector_bytes no)
{
    return (vector_bytes)_mm256_blendv_epi8((__m256i)no, (__m256i)yes, (__m256i)mask);
}

static inline uint64_t vector_bits(const vector_bytes masks[WINDOW_VECTORS])
{
    return (uint32_t)_mm256_movemask_epi8((__m256i)masks[0]) |
           (uint64_t)_mm256_movemask_epi8((__m256i)masks[1]) << VECTOR_SIZE;
}

static inline bool vector_any(vector_words words)
{
    return !_mm256_testz_si256((__m256i)words, (__m256i)words);
}

static inline __m256i avx2_repeat_word(const char *end)
{
    return _mm256_broadcastq_epi64(_mm_loadl_epi64((const void *)(end - WORD_SIZE)));
}

/* On most processors, loads and blends are quicker than the instruction that gathers. */
static inline vector_words vector_gather(const char *text, const uint16_t *ends, size_t stride)
{
    const vector_words reverse = {0x0001020304050607, 0x08090a0b0c0d0e0f, 0x0001020304050607,
                                  0x08090a0b0c0d0e0f};
    __m256i low = _mm256_blend_epi32(avx2_repeat_word(text + ends[0]),
                                     avx2_repeat_word(text + ends[stride]), 0x0c);
    __m256i high = _mm256_blend_epi32(avx2_repeat_word(text + ends[2 * stride]),
                                      avx2_repeat_word(text + ends[3 * stride]), 0xc0);
    return (vector_words)_mm256_shuffle_epi8(_mm256_blend_epi32(low, high, 0xf0), (__m256i)reverse);
}

static inline vector_words vector_decimal(vector_words digits)
{
    const vector_words pack = {0xffffffff05040100, 0xffffffff0d0c0908, 0xffffffff05040100,
                               0xffffffff0d0c0908};
    __m256i twos = _mm256_maddubs_epi16((__m256i)digits, _mm256_set1_epi16(10 << 8 | 1));
    __m256i fours = _mm256_madd_epi16(twos, _mm256_set1_epi32(100 << 16 | 1));
    return (vector_words)_mm256_madd_epi16(_mm256_shuffle_epi8(fours, (__m256i)pack),
                                           _mm256_set1_epi32(10000 << 16 | 1));
}

#endif
