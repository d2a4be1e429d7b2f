/* Finding where a count ends only once the one before it is known would leave the processor idle.
 * So the ends are found first, as a bit for each byte of a window, and the counts then convert
 * side by side. */
#include "game/fast.h"

#include "scanner/word.h"

#define WINDOW 64
#define DIGITS_MAX 15 /* So few are always within the limit. */

/* How far read_case() may look: no window starts later than the end of the longest line. */
#define REACH (HEAP_TYPES * (DIGITS_MAX + 1) + WINDOW)

/* A bit for each byte of the window that is no digit. */
static inline uint64_t find_ends(const char *window)
{
    uint64_t ends = 0;
    for (size_t at = 0; at < WINDOW; at += WORD_SIZE)
        ends |= word_non_digits(word_load(window + at)) * 0x0002040810204081 >> 56 << at;
    return ends;
}

static uint64_t long_number(const char *at, size_t digits)
{
    if (digits <= WORD_SIZE)
        return word_number(word_load(at), digits);
    size_t leading = digits - WORD_SIZE;
    return word_number(word_load(at), leading) * (uint64_t)100000000 +
           word_number(word_load(at + leading), WORD_SIZE);
}

/* Returns the byte after the case's last count, or NULL. */
static const char *read_case(const char *at, struct heap *heap)
{
    const char *window = at;
    uint64_t ends = find_ends(window);
    if (ends == 0)
        return NULL;
    char separator = window[__builtin_ctzll(ends)];
    if (separator != ' ' && separator != ',' && separator != ';' && separator != '\t')
        return NULL;

#pragma GCC unroll 15
    for (int type = 0; type < HEAP_TYPES; type++) {
        if (__builtin_expect(ends == 0, 0)) {
            window = at;
            ends = find_ends(window);
            if (ends == 0)
                return NULL;
        }
        const char *end = window + (unsigned)__builtin_ctzll(ends);
        ends &= ends - 1;

        size_t digits = (size_t)(end - at);
        if (__builtin_expect(digits - 1 < 4, 1))
            heap->counts[type] = word_short_number(word_load(at), digits);
        else if (digits - 1 < DIGITS_MAX)
            heap->counts[type] = long_number(at, digits);
        else
            return NULL;
        if (type < HEAP_TYPES - 1 && *end != separator)
            return NULL;
        at = end + 1;
    }
    return at[-1] == '\n' || at[-1] == '\r' || at[-1] == separator ? at - 1 : NULL;
}

size_t game_read_fast(struct scanner *scanner, struct heap *heaps, size_t room)
{
    const char *at = scanner->at;
    size_t count = 0;
    for (; count < room && scanner->end - at >= REACH; count++) {
        const char *end = read_case(at, &heaps[count]);
        if (!end)
            break;
        scanner->at = end;
        at = end + (end[1] == '\n' ? 2 : 1);
    }
    return count;
}
