/* Writes a number in decimal, eight digits at a time. */
#ifndef SCANNER_DECIMAL_H
#define SCANNER_DECIMAL_H

#include <endian.h>
#include <stdint.h>
#include <string.h>

#define DECIMAL_ROOM 20 /* How many bytes decimal_write() may touch. */
#define DECIMAL_EIGHT_DIGITS 100000000

/* The eight digits of a number below 10^8, one a byte, the first in the lowest. Each step halves
 * every lane of the word at once, dividing by multiplication. */
static inline uint64_t decimal_spread(uint32_t number)
{
    uint64_t fours = number / 10000 | (uint64_t)(number % 10000) << 32;
    uint64_t hundreds = fours * 10486 >> 20 & 0x0000007f0000007f;
    uint64_t twos = hundreds | (fours - hundreds * 100) << 16;
    uint64_t tens = twos * 103 >> 10 & 0x000f000f000f000f;
    return tens | (twos - tens * 10) << 8;
}

static inline char *decimal_write_digits(char *at, uint64_t digits, unsigned skipped)
{
    uint64_t text = htole64((digits | 0x3030303030303030) >> 8 * skipped);
    memcpy(at, &text, sizeof text);
    return at + sizeof text - skipped;
}

/* For a number of more than eight digits. */
char *decimal_write_long(char *at, uint64_t number);

/* Returns the end of the number. */
static inline char *decimal_write(char *at, uint64_t number)
{
    if (number >= DECIMAL_EIGHT_DIGITS)
        return decimal_write_long(at, number);
    uint64_t digits = decimal_spread((uint32_t)number), last = (uint64_t)1 << 56;
    return decimal_write_digits(at, digits, (unsigned)__builtin_ctzll(digits | last) / 8);
}

/* Writes numbers in turn, of which nine in ten differ from the one before in the last digit only.
 */
struct decimal_counter {
    uint64_t tens;
    unsigned units;
    size_t size; /* Of the text of the tens. */
    char text[DECIMAL_ROOM];
};

/* `first` is a single digit. */
static inline struct decimal_counter decimal_counter_start(unsigned first)
{
    return (struct decimal_counter){.units = first};
}

/* As decimal_write(), for the counter's next number. */
static inline char *decimal_count(char *at, struct decimal_counter *counter)
{
    if (counter->units == 10) {
        counter->units = 0;
        counter->size = (size_t)(decimal_write(counter->text, ++counter->tens) - counter->text);
    }
    memcpy(at, counter->text, sizeof counter->text);
    at += counter->size;
    *at = (char)('0' + counter->units++);
    return at + 1;
}

#endif
