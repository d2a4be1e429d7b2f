#include "game/fast.h"

#include "game/reader.h"
#include "vector/tokens.h"

#define WORD_BASE 100000000 /* What the digit before a full word is worth. */

/* A bit for each byte of a window. */
struct classes {
    uint64_t digits, line_ends;
    uint64_t ends;   /* What follows a count's digits. */
    uint64_t spaces; /* Blanks and line ends. */
};

/* What runs on into the next window: 1 or 0. */
struct carries {
    uint64_t line_end, separator, second_separator; /* A gap that has had one. */
    uint64_t open_quote, close_quote;
};

/* The counts in some text. */
struct counts {
    const char *text;
    size_t count;
    uint16_t ends[GAME_BATCH * HEAP_TYPES + TOKENS_SLACK];
    struct lines {
        uint64_t ends;   /* A bit for each in the window, */
        uint64_t before; /* and how many there are before it. */
    } lines[TOKENS_SPAN / WINDOW_SIZE];
};

/* `in_count` is 1 if a digit comes just before the window. */
static inline struct classes classify(const char *window, uint64_t in_count)
{
    static const vector_set all_spaces = {VECTOR_MEMBER(' '), VECTOR_MEMBER('\t'),
                                          VECTOR_MEMBER('\n'), VECTOR_MEMBER('\r')};
    vector_bytes others[WINDOW_VECTORS], line_ends[WINDOW_VECTORS], spaces[WINDOW_VECTORS];
    for (size_t i = 0; i < WINDOW_VECTORS; i++) {
        vector_bytes bytes = vector_load(window + i * VECTOR_SIZE);
        others[i] = tokens_non_digits(bytes);
        line_ends[i] = (bytes == '\n') | (bytes == '\r');
        spaces[i] = vector_among(bytes, all_spaces);
    }
    uint64_t digits = ~vector_bits(others);
    return (struct classes){.digits = digits,
                            .ends = ~digits & (digits << 1 | in_count),
                            .line_ends = vector_bits(line_ends),
                            .spaces = vector_bits(spaces)};
}

static inline uint64_t find_either(const char *window, int8_t one, int8_t other)
{
    vector_bytes masks[WINDOW_VECTORS];
    for (size_t i = 0; i < WINDOW_VECTORS; i++) {
        vector_bytes bytes = vector_load(window + i * VECTOR_SIZE);
        masks[i] = (bytes == one) | (bytes == other);
    }
    return vector_bits(masks);
}

/* Adds `marks` to the `runs` that they lie in, so that a carry goes from the first mark of each to
 * its end. The sum has a bit for each further mark, and for the byte after such a run. */
static inline uint64_t carry_through(uint64_t runs, uint64_t marks, uint64_t *carry)
{
    uint64_t sum = runs + marks + *carry;
    *carry = (marks | (runs & ~sum)) >> 63;
    return sum;
}

/* The bytes that follow an empty cell: a gap with two separators and no line end. */
static inline uint64_t find_empty_cells(struct classes classes, uint64_t separators,
                                        struct carries *carries)
{
    uint64_t gaps = classes.spaces | separators;
    uint64_t second = carry_through(gaps, separators, &carries->separator) & separators;
    return carry_through(gaps, second, &carries->second_separator) &
           ~carry_through(gaps, classes.line_ends, &carries->line_end) & ~gaps;
}

/* The bytes that show a quote to be anything but one of two round the digits of a count. */
static inline uint64_t find_stray_quotes(struct classes classes, uint64_t quotes, uint64_t gaps,
                                         struct carries *carries)
{
    uint64_t open = quotes & ~classes.ends, close = quotes & classes.ends;
    uint64_t should_close =
        carry_through(classes.digits | open, open, &carries->open_quote) & ~classes.digits;
    uint64_t after_close = close << 1 | carries->close_quote;
    carries->close_quote = close >> 63;
    return (should_close ^ close) | (after_close & ~gaps);
}

/* The bytes at which the plain path must take over. */
static inline uint64_t find_stops(const char *window, struct classes classes,
                                  struct carries *carries)
{
    uint64_t others = ~(classes.digits | classes.spaces);
    if (!(others | carries->separator | carries->open_quote | carries->close_quote)) {
        carry_through(classes.spaces, classes.line_ends, &carries->line_end);
        return 0;
    }
    _Static_assert(sizeof GAME_SEPARATORS - 1 == 2, "find_either() takes two");
    uint64_t separators = find_either(window, GAME_SEPARATORS[0], GAME_SEPARATORS[1]);
    uint64_t quotes = find_either(window, '"', '"');
    return (others & ~separators & ~quotes) | find_empty_cells(classes, separators, carries) |
           find_stray_quotes(classes, quotes, classes.spaces | separators, carries);
}

/* Lists at least `wanted` counts, if more than so many come in `span` bytes before any stop. */
static void list_counts(struct counts *counts, size_t span, size_t wanted)
{
    size_t count = 0;
    uint64_t in_count = 0, lines = 0;
    struct carries carries = {0};
    for (size_t window = 0; window < span && count <= wanted; window += WINDOW_SIZE) {
        struct classes classes = classify(counts->text + window, in_count);
        uint64_t stops = find_stops(counts->text + window, classes, &carries);
        if (stops) {
            classes.ends &= (stops - 1) & ~stops;
            span = 0;
        }
        count = tokens_list(counts->ends, count, window, classes.ends);
        in_count = classes.digits >> 63;
        counts->lines[window / WINDOW_SIZE] = (struct lines){classes.line_ends, lines};
        lines += (uint64_t)__builtin_popcountll(classes.line_ends);
    }
    /* What follows the last closing quote may not have been seen, or may be a stop. */
    counts->count = count - (count > 0 && counts->text[counts->ends[count - 1]] == '"');
}

static inline uint64_t line_ends_before(const struct counts *counts, size_t offset)
{
    const struct lines *lines = &counts->lines[offset / WINDOW_SIZE];
    uint64_t earlier = ((uint64_t)1 << offset % WINDOW_SIZE) - 1;
    return lines->before + (uint64_t)__builtin_popcountll(lines->ends & earlier);
}

/* Converts the last eight digits of a vector of counts. `more` is 1 where there may be more. */
static inline vector_words convert(const char *text, const uint16_t *ends, vector_words *more)
{
    vector_words words = vector_gather(text, ends, 1);
    vector_words extent = tokens_extent(tokens_non_digits((vector_bytes)words));
    *more = tokens_overflow(extent);
    return tokens_number(words, extent);
}

static inline bool read_case(const struct counts *counts, const uint16_t *ends, struct heap *heap)
{
#pragma GCC unroll 8
    for (size_t next = 0; next < HEAP_TYPES; next += VECTOR_WORDS) {
        size_t type = next + VECTOR_WORDS <= HEAP_TYPES ? next : HEAP_TYPES - VECTOR_WORDS;
        vector_words is_long, too_long, values = convert(counts->text, ends + type, &is_long);
        if (vector_any(is_long)) {
            vector_words leading = convert(counts->text - WORD_SIZE, ends + type, &too_long);
            if (vector_any(is_long & too_long)) /* Fewer digits are always within the limit. */
                return false;
            values += (leading & -is_long) * WORD_BASE;
        }
        memcpy(&heap->counts[type], &values, sizeof values);
    }
    return line_ends_before(counts, ends[0]) == line_ends_before(counts, ends[HEAP_TYPES - 1]);
}

size_t VECTOR_NAME(game_read_fast)(struct scanner *scanner, struct heap *heaps, size_t room)
{
    /* The leading digits of a long count are gathered two words back. */
    if (scanner_offset(scanner) < 2 * (size_t)WORD_SIZE)
        return 0;
    struct counts counts;
    counts.text = scanner->at;
    list_counts(&counts, tokens_span(scanner->at, scanner->end), room * HEAP_TYPES);
    size_t most = counts.count / HEAP_TYPES < room ? counts.count / HEAP_TYPES : room, count = 0;
    while (count < most && read_case(&counts, counts.ends + count * HEAP_TYPES, &heaps[count]))
        count++;
    if (count > 0) {
        scanner->at += counts.ends[count * HEAP_TYPES - 1];
        scanner->at += *scanner->at == '"';
    }
    return count;
}
