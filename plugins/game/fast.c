/* Finding where a count ends only once the one before it is known would leave the processor idle.
 * So the ends are found first, as a bit for each byte of a window, and the counts then convert
 * side by side. */
#include "game/fast.h"

#include "game/vector.h"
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

static inline uint64_t convert(const char *at, size_t digits)
{
    if (digits <= WORD_SIZE)
        return word_number(word_load(at), digits);
    size_t leading = digits - WORD_SIZE;
    return word_number(word_load(at), leading) * (uint64_t)100000000 +
           word_number(word_load(at + leading), WORD_SIZE);
}

/* Returns the byte after the case's last count, or NULL. */
static const char *read_case(const char *at, char separator, struct heap *heap)
{
    const char *window = at;
    uint64_t ends = 0;
    for (int type = 0;; type++) {
        if (ends == 0) {
            window = at;
            ends = find_ends(window);
            if (ends == 0)
                return NULL;
        }
        const char *end = window + __builtin_ctzll(ends);
        ends &= ends - 1;
        if (end == at || end - at > DIGITS_MAX)
            return NULL;
        heap->counts[type] = convert(at, (size_t)(end - at));
        if (type == HEAP_TYPES - 1)
            return end;
        if (*end != separator)
            return NULL;
        at = end + 1;
    }
}

size_t game_read_fast(struct scanner *scanner, struct heap *heaps, size_t room)
{
    /* What follows the first count is taken for the separator of all. */
    struct scanner ahead = *scanner;
    while (scanner_at_digit(&ahead))
        ahead.at++;
    int next = scanner_peek(&ahead);
    if ((next != ' ' && next != '\t' && next != ',' && next != ';') ||
        scanner_offset(scanner) < GAME_VECTOR_BEHIND)
        return 0;

    const char *at = scanner->at, separator = (char)next;
    size_t count = 0;
    for (; count < room && scanner->end - at >= REACH; count++) {
        const char *end = game_read_vector(at, separator, &heaps[count]);
        if (!end)
            end = read_case(at, separator, &heaps[count]);
        if (!end || (*end != '\n' && *end != '\r' && *end != separator))
            break;
        scanner->at = end;
        at = end + (end[1] == '\n' ? 2 : 1);
    }
    return count;
}
