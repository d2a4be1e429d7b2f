#include "game/vector.h"

#include <string.h>

#ifdef __SSE2__
#include <emmintrin.h>

/* A bit for each byte of the window. */
struct classes {
    uint64_t digits, separators;
};

/* All ones in each byte that is no digit. The sum makes the digits the ten lowest signed bytes. */
static __m128i non_digits(__m128i bytes)
{
    return _mm_cmpgt_epi8(_mm_add_epi8(bytes, _mm_set1_epi8(128 - '0')), _mm_set1_epi8(-128 + 9));
}

static struct classes classify(const char *window, char separator)
{
    uint64_t others = 0, separators = 0;
    for (size_t at = 0; at < GAME_VECTOR_AHEAD; at += sizeof(__m128i)) {
        __m128i bytes = _mm_loadu_si128((const void *)(window + at));
        others |= (uint64_t)_mm_movemask_epi8(non_digits(bytes)) << at;
        separators |= (uint64_t)_mm_movemask_epi8(_mm_cmpeq_epi8(bytes, _mm_set1_epi8(separator)))
                      << at;
    }
    return (struct classes){~others, separators};
}

/* The four bytes before the lowest of `ends`, which is then dropped. */
static __m128i take_lane(const char *window, uint64_t *ends)
{
    unsigned end = (unsigned)__builtin_ctzll(*ends);
    *ends &= *ends - 1;
    int32_t lane;
    memcpy(&lane, window + end - sizeof lane, sizeof lane);
    return _mm_cvtsi32_si128(lane);
}

/* Each lane of four bytes ends in a count. Clears what precedes it, and then joins neighbours. */
static __m128i convert(__m128i lanes)
{
    __m128i before = non_digits(lanes);
    before = _mm_or_si128(before, _mm_srli_epi32(before, 8));
    before = _mm_or_si128(before, _mm_srli_epi32(before, 16));
    __m128i ones = _mm_andnot_si128(before, _mm_and_si128(lanes, _mm_set1_epi8(0x0f)));
    __m128i twos = _mm_srli_epi16(_mm_mullo_epi16(ones, _mm_set1_epi16(10 << 8 | 1)), 8);
    return _mm_madd_epi16(twos, _mm_set1_epi32(1 << 16 | 100));
}

/* Whether the bytes of `line` are 15 counts of one to four digits, each with one byte after it. */
static bool is_short_case(uint64_t digits, uint64_t line)
{
    uint64_t ends = ~digits & line;
    uint64_t empty = ends & (ends << 1 | 1);
    uint64_t too_long = digits & digits << 1 & digits << 2 & digits << 3 & digits << 4 & line;
    for (int type = 1; type < HEAP_TYPES; type++)
        ends &= ends - 1;
    return !empty && !too_long && ends != 0 && (ends & (ends - 1)) == 0;
}

const char *game_read_vector(const char *at, char separator, struct heap *heap)
{
    /* The next line waits for this one's end, so that is found first, and the counts checked after.
     */
    struct classes classes = classify(at, separator);
    uint64_t ends = ~classes.digits, stops = ends & ~classes.separators;
    if (stops == 0 || !is_short_case(classes.digits, stops ^ (stops - 1)))
        return NULL;

#pragma GCC unroll 4
    for (int type = 0; type < HEAP_TYPES; type += 4) {
        __m128i a = take_lane(at, &ends), b = take_lane(at, &ends), c = take_lane(at, &ends);
        bool whole = type + 4 <= HEAP_TYPES;
        __m128i d = whole ? take_lane(at, &ends) : c, zero = _mm_setzero_si128();
        __m128i counts =
            convert(_mm_unpacklo_epi64(_mm_unpacklo_epi32(a, b), _mm_unpacklo_epi32(c, d)));
        _mm_storeu_si128((void *)&heap->counts[type], _mm_unpacklo_epi32(counts, zero));
        if (whole)
            _mm_storeu_si128((void *)&heap->counts[type + 2], _mm_unpackhi_epi32(counts, zero));
        else
            _mm_storel_epi64((void *)&heap->counts[type + 2], _mm_unpackhi_epi32(counts, zero));
    }
    return at + __builtin_ctzll(stops);
}

#else

const char *game_read_vector(const char *at, char separator, struct heap *heap)
{
    (void)at, (void)separator, (void)heap;
    return NULL;
}

#endif
