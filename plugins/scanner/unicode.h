/* The little of Unicode that the readers need. A confined plugin cannot load a locale for it. */
#ifndef SCANNER_UNICODE_H
#define SCANNER_UNICODE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A whole UTF-8 sequence is one character, and so is any other byte, as in a Latin-1 file. */
struct character {
    uint32_t code;
    uint32_t size; /* In bytes. */
};

/* `at` is before `end`. */
struct character unicode_read(const char *at, const char *end);

static inline bool unicode_is_utf8(struct character character)
{
    return character.code < 0x80 || character.size > 1;
}

/* White space, other than CR and LF. */
bool unicode_is_blank(uint32_t code);

/* Controls, and what a screen shows as nothing, such as a soft hyphen. No blank is one. */
bool unicode_is_invisible(uint32_t code);

#endif
