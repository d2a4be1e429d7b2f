/* vector.h, with the NEON of arm64. */
#ifndef VECTOR_NEON_H
#define VECTOR_NEON_H

#include <arm_neon.h>

static inline vector_bytes vector_repeat(const int8_t *byte)
{
    return (vector_bytes)vld1q_dup_s8(byte);
}

static inline vector_bytes vector_among(vector_bytes bytes, const vector_set set)
{
    uint8x16_t table = vld1q_u8((const uint8_t *)set);
    return bytes == (vector_bytes)vqtbl1q_u8(table, (uint8x16_t)(bytes & 15));
}

static inline vector_bytes vector_select(vector_bytes mask, vector_bytes yes, vector_bytes no)
{
    return (vector_bytes)vbslq_u8((uint8x16_t)mask, (uint8x16_t)yes, (uint8x16_t)no);
}

/* Each byte keeps the bit of its place among eight, and three sums of neighbours join them. */
static inline uint64_t vector_bits(const vector_bytes masks[WINDOW_VECTORS])
{
    const uint8x16_t places = (uint8x16_t)vdupq_n_u64(0x8040201008040201);
    uint8x16_t low = vpaddq_u8((uint8x16_t)masks[0] & places, (uint8x16_t)masks[1] & places);
    uint8x16_t high = vpaddq_u8((uint8x16_t)masks[2] & places, (uint8x16_t)masks[3] & places);
    uint8x16_t all = vpaddq_u8(low, high);
    return ((vector_words)vpaddq_u8(all, all))[0];
}

static inline bool vector_any(vector_words words)
{
    return vmaxvq_u32((uint32x4_t)words) != 0;
}

static inline vector_words vector_gather(const char *text, const uint16_t *ends, size_t stride)
{
    uint8x8_t first = vld1_u8((const uint8_t *)text + ends[0] - WORD_SIZE);
    uint8x8_t second = vld1_u8((const uint8_t *)text + ends[stride] - WORD_SIZE);
    return (vector_words)vrev64q_u8(vcombine_u8(first, second));
}

static inline vector_words vector_decimal(vector_words digits)
{
    uint16x8_t twos = vpaddlq_u8((uint8x16_t)digits * (uint8x16_t)vdupq_n_u16(10 << 8 | 1));
    uint32x4_t fours = vpaddlq_u16(twos * (uint16x8_t)vdupq_n_u32(100 << 16 | 1));
    return (vector_words)vpaddlq_u32(fours * (uint32x4_t)vdupq_n_u64((uint64_t)10000 << 32 | 1));
}

#endif
