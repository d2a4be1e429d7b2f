/* Recognises a job by its first bytes, whole or damaged. */
#include "blocks/blocks.h"

#include "blocks/reader.h"

enum { SCORE_PLAUSIBLE = 10, SCORE_DAMAGED = 60 };

/* Takes the next token if it is one of the two words. */
static bool take_either(struct scanner *scanner, const char *one, const char *other)
{
    scanner_skip_to_token(scanner);
    return scanner_word(scanner, one) || scanner_word(scanner, other);
}

static bool take_numeral(struct scanner *scanner)
{
    scanner_skip_to_token(scanner);
    return scanner_numeral(scanner);
}

static bool starts_well(struct scanner ahead)
{
    return take_numeral(&ahead) &&
           (take_either(&ahead, "move", "pile") || scanner_word(&ahead, "quit"));
}

/* A title may come first, or the number of blocks may be missing. */
static bool holds_command(struct scanner rest)
{
    for (; !scanner_at_end(&rest); scanner_skip_token(&rest), scanner_skip_to_token(&rest)) {
        struct scanner ahead = rest;
        if (take_either(&ahead, "move", "pile") && take_numeral(&ahead) &&
            take_either(&ahead, "onto", "over") && take_numeral(&ahead))
            return true;
    }
    return false;
}

/* A number on a line of its own, then a word that may be a keyword, misspelt or cut short. */
static bool starts_plausibly(struct scanner ahead)
{
    if (!take_numeral(&ahead))
        return false;
    scanner_skip_separators(&ahead);
    if (!scanner_at_line_end(&ahead))
        return false;
    scanner_skip_to_token(&ahead);
    if (!scanner_at_letter(&ahead))
        return false;
    scanner_skip_token(&ahead);
    return take_numeral(&ahead) || scanner_at_end(&ahead);
}

int blocks_probe(const char *data, size_t size)
{
    struct scanner scanner;
    struct scanner_sample sample;
    scanner_open_probe(&scanner, &sample, data, size);
    scanner.separators = BLOCKS_SEPARATORS;
    if (starts_well(scanner))
        return SPOOLD_PROBE_MAX;
    if (holds_command(scanner))
        return SCORE_DAMAGED;
    return starts_plausibly(scanner) ? SCORE_PLAUSIBLE : 0;
}
