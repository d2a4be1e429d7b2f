/* The few vector operations that C's operators do not give, for each instruction set.
 *
 * The types are GNU C vectors: an operator works on every lane, a scalar operand stands for a
 * vector of it, and a comparison gives all ones or zero in each lane. Such a result is a mask. */
#ifndef VECTOR_VECTOR_H
#define VECTOR_VECTOR_H

#include "vector/path.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#ifdef VECTOR_WIDE
#define VECTOR_SIZE 32
#else
#define VECTOR_SIZE 16
#endif

enum {
    WORD_SIZE = 8,
    VECTOR_WORDS = VECTOR_SIZE / WORD_SIZE,
    WINDOW_SIZE = 64, /* As many bytes as a word has bits. */
    WINDOW_VECTORS = WINDOW_SIZE / VECTOR_SIZE
};

typedef int8_t vector_bytes __attribute__((vector_size(VECTOR_SIZE)));
typedef uint8_t vector_unsigned __attribute__((vector_size(VECTOR_SIZE)));
typedef uint64_t vector_words __attribute__((vector_size(VECTOR_SIZE)));

/* A set of ASCII characters: the space, and others that differ in their last four bits. */
typedef char vector_set[16];
#define VECTOR_MEMBER(character) [(character) % 16] = (character)

static inline vector_bytes vector_load(const void *bytes)
{
    vector_bytes vector;
    memcpy(&vector, bytes, sizeof vector);
    return vector;
}

/* One byte, in every lane. */
static inline vector_bytes vector_repeat(const int8_t *byte);

/* The mask of the bytes that are in a set. */
static inline vector_bytes vector_among(vector_bytes bytes, const vector_set set);

/* The bytes of `yes` where a mask is set, and those of `no` elsewhere. */
static inline vector_bytes vector_select(vector_bytes mask, vector_bytes yes, vector_bytes no);

/* A bit for each byte of a window's masks, the first in the lowest. */
static inline uint64_t vector_bits(const vector_bytes masks[WINDOW_VECTORS]);

/* Whether any bit is set. */
static inline bool vector_any(vector_words words);

/* Word i is the eight bytes before text[ends[i * stride]], with the last of them in its lowest. */
static inline vector_words vector_gather(const char *text, const uint16_t *ends, size_t stride);

/* The number in each word, whose bytes are from 0 to 9, with the units in the lowest. */
static inline vector_words vector_decimal(vector_words digits);

#if defined VECTOR_WIDE
#include "vector/avx2.h"
#elif defined __AARCH64EL__
#include "vector/neon.h"
#else
#include "vector/generic.h"
#endif

#endif
