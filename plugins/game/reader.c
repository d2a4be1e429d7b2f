#include "game/reader.h"

#include "game/fast.h"

#include <inttypes.h>

static void skip_to_count(struct scanner *scanner)
{
    do
        scanner_skip_to_token(scanner);
    while (scanner_word(scanner, EMPTY_CELL));
}

/* Skips what follows a number on its line. Taking an empty cell for 0, or for nothing, would be a
 * guess, so one before another number is an error. */
static bool skip_gap(struct scanner *scanner)
{
    struct scanner cell = *scanner;
    bool empty = scanner_skip_separators(scanner) > 1;
    for (; scanner_word(scanner, EMPTY_CELL); empty = true)
        scanner_skip_separators(scanner);
    if (!empty || (!scanner_at_digit(scanner) && scanner_peek(scanner) != '"'))
        return true;
    scanner_skip_blanks(&cell);
    spoold_error(cell.output, scanner_offset(&cell) + 1,
                 "expected a count, found an empty cell: write 0 there, or delete the cell");
    return false;
}

/* count = digits | '"' digits '"' */
bool game_read_count(struct scanner *scanner, uint64_t *count)
{
    if (scanner_number(scanner, HEAP_COUNT_MAX, count))
        return true;
    struct scanner ahead = *scanner;
    if (!scanner_take(&ahead, "\"") || !scanner_digits(&ahead, HEAP_COUNT_MAX, count) ||
        !scanner_word(&ahead, "\""))
        return false;
    scanner->at = ahead.at;
    return true;
}

/* Reports a case whose line has ended after `counts` of them. */
static void report_short_case(const struct game_reader *reader, int counts, bool starts_line)
{
    const struct scanner *scanner = &reader->scanner;
    struct scanner ahead = *scanner;
    skip_to_count(&ahead);
    uint64_t number = reader->cases_read + 1;

    if (scanner_at_end(&ahead))
        spoold_error(scanner->output, scanner_offset(scanner),
                     "expected %d counts for case %" PRIu64 " of %" PRIu64
                     ", found %d and then the end of the file",
                     HEAP_TYPES, number, reader->cases, counts);
    else if (starts_line)
        spoold_error(scanner->output, scanner_offset(scanner),
                     "expected %d counts for case %" PRIu64 ", found %d on this line", HEAP_TYPES,
                     number, counts);
    else
        spoold_error(scanner->output, scanner_offset(scanner),
                     "expected whole cases of %d counts on this line, found %d left over",
                     HEAP_TYPES, counts);
}

/* case = 15 counts, all on one line */
static bool read_case(struct game_reader *reader, struct heap *heap, bool starts_line)
{
    struct scanner *scanner = &reader->scanner;
    if (scanner_at_end(scanner)) {
        scanner_expected(scanner, "case %" PRIu64 " of %" PRIu64, reader->cases_read + 1,
                         reader->cases);
        return false;
    }
    for (int type = 0; type < HEAP_TYPES; type++) {
        if (!skip_gap(scanner))
            return false;
        if (scanner_at_line_end(scanner)) {
            report_short_case(reader, type, starts_line);
            return false;
        }
        if (!game_read_count(scanner, &heap->counts[type])) {
            scanner_expected(scanner, "a count from 0 to 10^15");
            return false;
        }
    }
    return true;
}

static bool read_end(struct game_reader *reader)
{
    skip_to_count(&reader->scanner);
    reader->finished = scanner_at_end(&reader->scanner);
    if (!reader->finished)
        scanner_expected(&reader->scanner, "the end of the file after %" PRIu64 " %s of %d counts",
                         reader->cases, reader->cases == 1 ? "case" : "cases", HEAP_TYPES);
    return reader->finished;
}

bool game_reader_open(struct game_reader *reader, const struct spoold_input *input,
                      struct spoold_output *output, enum path path)
{
    struct scanner *scanner = &reader->scanner;
    if (!scanner_open(scanner, input, output))
        return false;
    scanner->separators = GAME_SEPARATORS;
    skip_to_count(scanner);
    if (!game_read_count(scanner, &reader->cases)) {
        scanner_expected(scanner, "the number of cases, from 0 to 10^15");
        return false;
    }
    reader->path = path;
    reader->streak = (struct streak){0};
    reader->cases_read = 0;
    reader->finished = false;
    return true;
}

bool game_reader_next(struct game_reader *reader)
{
    uint64_t left = reader->cases - reader->cases_read;
    size_t wanted = left < GAME_BATCH ? (size_t)left : GAME_BATCH;
    for (reader->count = 0; reader->count < wanted;) {
        struct heap *next = &reader->heaps[reader->count];
        if (!skip_gap(&reader->scanner))
            return false;
        bool starts_line = scanner_at_line_end(&reader->scanner);
        skip_to_count(&reader->scanner);
        size_t count = 0;
        if (reader->path != PATH_PLAIN)
            count = game_read_fast(&reader->scanner, reader->path, &reader->streak, next,
                                   wanted - reader->count);
        if (count == 0) {
            if (!read_case(reader, next, starts_line))
                return false;
            count = 1;
        }
        reader->count += count;
        reader->cases_read += count;
    }
    return reader->cases_read < reader->cases || read_end(reader);
}
