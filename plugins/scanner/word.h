/* Text taken eight bytes at a time, for the readers' fast paths. The first byte is the lowest. */
#ifndef SCANNER_WORD_H
#define SCANNER_WORD_H

#include <endian.h>
#include <stdint.h>
#include <string.h>

#define WORD_SIZE 8
#define WORD_OF(byte) ((uint64_t)(byte)*0x0101010101010101)

/* Whether a reader may use its fast path. The result is the same; tests and fuzzers compare. */
enum path { PATH_FAST, PATH_PLAIN };

static inline uint64_t word_load(const char *bytes)
{
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return le64toh(word);
}

/* The top bit of each byte that is no digit. The sum carries only out of a byte that is not ASCII,
 * and may then mark a digit after it too: no fast path reads on past such a byte. */
static inline uint64_t word_non_digits(uint64_t word)
{
    uint64_t values = word ^ WORD_OF('0');
    return (values | (values + WORD_OF(0x80 - 10))) & WORD_OF(0x80);
}

/* The number in the first `count` bytes, 1 to 8, which are digits. Each step joins neighbours. */
static inline uint32_t word_number(uint64_t word, size_t count)
{
    uint64_t ones = word << (64 - 8 * count) & WORD_OF(0x0f);
    uint64_t twos = ones * (10 << 8 | 1) >> 8 & 0x00ff00ff00ff00ff;
    uint64_t fours = twos * (100 << 16 | 1) >> 16 & 0x0000ffff0000ffff;
    return (uint32_t)(fours * ((uint64_t)10000 << 32 | 1) >> 32);
}

#endif
