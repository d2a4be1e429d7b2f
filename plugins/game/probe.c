/* Recognises a job by its first bytes, whole or damaged. */
#include "game/game.h"

#include "game/reader.h"

/* Never certain: somebody else's format may be all numbers too. */
enum { SCORE_DAMAGED = 50, SCORE_ALL_NUMBERS = 90 };

#define FLAWS_MAX 2 /* How many counts of a damaged case may be missing, or be no numbers. */

struct tally {
    size_t numbers, near_misses, others;
};

/* Takes a count as a spreadsheet may misspell it: 7.0, or 1E+15, also in quotes. */
static bool take_near_miss(struct scanner *scanner)
{
    struct scanner ahead = *scanner;
    scanner_take(&ahead, "\"");
    if (!scanner_at_digit(&ahead))
        return false;
    while (scanner_at_digit(&ahead))
        ahead.at++;
    if (!scanner_take(&ahead, "\"") && !scanner_take(&ahead, ".") && !scanner_take(&ahead, "e+"))
        return false;
    scanner_skip_token(scanner);
    return true;
}

static struct tally tally_line(struct scanner *scanner)
{
    struct tally line = {0};
    for (scanner_skip_separators(scanner); !scanner_at_line_end(scanner);
         scanner_skip_separators(scanner)) {
        if (scanner_word(scanner, EMPTY_CELL))
            continue;
        if (game_read_count(scanner, &(uint64_t){0}) || scanner_numeral(scanner)) {
            line.numbers++;
        } else if (take_near_miss(scanner)) {
            line.near_misses++;
        } else {
            line.others++;
            scanner_skip_token(scanner);
        }
    }
    return line;
}

int game_probe(const char *data, size_t size)
{
    struct scanner scanner;
    struct scanner_sample sample;
    scanner_open_probe(&scanner, &sample, data, size);
    scanner.separators = GAME_SEPARATORS;

    struct tally all = {0};
    bool holds_case = false;
    for (; !scanner_at_end(&scanner); scanner_skip_space(&scanner)) {
        struct tally line = tally_line(&scanner);
        holds_case |=
            line.numbers + line.near_misses >= HEAP_TYPES - FLAWS_MAX && line.others <= FLAWS_MAX;
        all.numbers += line.numbers;
        all.others += line.near_misses + line.others;
    }
    if (all.numbers > 0 && all.others == 0)
        return SCORE_ALL_NUMBERS;
    return holds_case ? SCORE_DAMAGED : 0;
}
