#include "game/fast.h"

#include "game/reader.h"
#include "vector/tokens.h"

#define WORD_BASE 100000000 /* What the digit before a full word is worth. */

/* A bit for each byte of a window. Line ends and separators are gaps too. */
struct classes {
    uint64_t digits, gaps, line_ends, separators;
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

static inline struct classes classify(const char *window)
{
    static const vector_set all_gaps = {VECTOR_MEMBER(' '),  VECTOR_MEMBER('\t'),
                                        VECTOR_MEMBER('\n'), VECTOR_MEMBER('\r'),
                                        VECTOR_MEMBER(','),  VECTOR_MEMBER(';')};
    vector_bytes others[WINDOW_VECTORS], gaps[WINDOW_VECTORS], line_ends[WINDOW_VECTORS],
        separators[WINDOW_VECTORS];
    for (size_t i = 0; i < WINDOW_VECTORS; i++) {
        vector_bytes bytes = vector_load(window + i * VECTOR_SIZE);
        others[i] = tokens_non_digits(bytes);
        gaps[i] = vector_among(bytes, all_gaps);
        line_ends[i] = (bytes == '\n') | (bytes == '\r');
        separators[i] = (bytes == ',') | (bytes == ';');
    }
    return (struct classes){~vector_bits(others), vector_bits(gaps), vector_bits(line_ends),
                            vector_bits(separators)};
}

/* Adds `marks` to the runs of `gaps` that they lie in, so that a carry runs from the first mark of
 * each to its end. The sum has a bit for each further mark, and for the byte after such a run. */
static inline uint64_t carry_through(uint64_t gaps, uint64_t marks, uint64_t *carry)
{
    uint64_t sum = gaps + marks + *carry;
    *carry = (marks | (gaps & ~sum)) >> 63;
    return sum;
}

/* The bytes that follow an empty cell: a gap with two separators and no line end. */
static inline uint64_t after_empty_cells(struct classes classes, uint64_t carries[3])
{
    uint64_t gaps = classes.gaps;
    uint64_t second = carry_through(gaps, classes.separators, &carries[0]) & classes.separators;
    return carry_through(gaps, second, &carries[1]) &
           ~carry_through(gaps, classes.line_ends, &carries[2]) & ~gaps;
}

/* Lists at least `wanted` counts, if so many come in `span` bytes before anything but a gap. */
static void list_counts(struct counts *counts, size_t span, size_t wanted)
{
    size_t count = 0;
    uint64_t in_count = 0, lines = 0, stops = 0;
    uint64_t carries[3] = {0};
    for (size_t window = 0; window < span && count < wanted && !stops; window += WINDOW_SIZE) {
        struct classes classes = classify(counts->text + window);
        stops = ~(classes.digits | classes.gaps) | after_empty_cells(classes, carries);
        uint64_t ends = classes.gaps & (classes.digits << 1 | in_count);
        count = tokens_list(counts->ends, count, window, ends & (stops - 1) & ~stops);
        in_count = classes.digits >> 63;
        counts->lines[window / WINDOW_SIZE] = (struct lines){classes.line_ends, lines};
        lines += (uint64_t)__builtin_popcountll(classes.line_ends);
    }
    counts->count = count;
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
    if (count > 0)
        scanner->at += counts.ends[count * HEAP_TYPES - 1];
    return count;
}
