/* A cursor over a job's text, with the rules that all the bundled formats share.
 *
 * A line ends in LF, CRLF or CR, and any other white space of Unicode is a blank. A token runs to
 * the next blank, line end or separator. Letter case means nothing, and nor does a final Ctrl-Z.
 *
 * Nothing skips blanks unasked, and a function that returns false has not moved the cursor, so
 * scanner_expected() then points at the culprit. To look ahead, copy the struct.
 */
#ifndef SCANNER_SCANNER_H
#define SCANNER_SCANNER_H

#include <spoold/plugin.h>

struct scanner {
    const char *start, *at, *end;
    const char *separators;       /* ASCII marks that end a token too: "" until the reader says. */
    struct spoold_output *output; /* Where errors go. NULL in a probe. */
};

/* Starts after any byte-order mark. False, with the error reported, for UTF-16 and for a file that
 * holds only blanks and line ends. */
bool scanner_open(struct scanner *scanner, const struct spoold_input *input,
                  struct spoold_output *output);

/* Room for a probe's text. */
struct scanner_sample {
    char text[SPOOLD_PROBE_SIZE];
};

/* Starts a look at a file that may be damaged. The start of UTF-16 is narrowed into `sample`, so
 * that the file still reaches its solver, which tells the owner what is wrong with it. */
void scanner_open_head(struct scanner *scanner, struct scanner_sample *sample, const char *data,
                       size_t size);

/* Starts a probe at the first token. For the same reason, it sees no invisible characters. */
void scanner_open_probe(struct scanner *scanner, struct scanner_sample *sample, const char *data,
                        size_t size);

#define SCANNER_TAIL_SIZE 65536

/* Starts at a file's last SCANNER_TAIL_SIZE bytes, to look for its end mark in constant time. True
 * if those are all of it; else the cursor may be inside a token. UTF-16 is narrowed, as above. */
bool scanner_open_tail(struct scanner *scanner, struct scanner_sample *sample, const char *data,
                       size_t size);

/* Whether that tail holds `word`, given in lower case, with no letter on either side, or ends with
 * a misspelling of it and a line end. */
bool scanner_tail_has_end_mark(const char *data, size_t size, const char *word);

static inline bool scanner_at_end(const struct scanner *scanner)
{
    return scanner->at == scanner->end;
}

/* The last line needs no line end, so this is true at the end of the file too. */
static inline bool scanner_at_line_end(const struct scanner *scanner)
{
    return scanner_at_end(scanner) || *scanner->at == '\n' || *scanner->at == '\r';
}

#define SCANNER_END (-1)

/* The next byte, a letter in lower case, or SCANNER_END. */
static inline int scanner_peek(const struct scanner *scanner)
{
    if (scanner_at_end(scanner))
        return SCANNER_END;
    int byte = (unsigned char)*scanner->at;
    return byte >= 'A' && byte <= 'Z' ? byte - 'A' + 'a' : byte;
}

static inline bool scanner_at_digit(const struct scanner *scanner)
{
    return !scanner_at_end(scanner) && *scanner->at >= '0' && *scanner->at <= '9';
}

static inline bool scanner_at_letter(const struct scanner *scanner)
{
    return scanner_peek(scanner) >= 'a' && scanner_peek(scanner) <= 'z';
}

static inline size_t scanner_offset(const struct scanner *scanner)
{
    return (size_t)(scanner->at - scanner->start);
}

void scanner_skip_blanks(struct scanner *scanner);   /* Within the line. */
void scanner_skip_space(struct scanner *scanner);    /* Blanks and line ends. */
void scanner_skip_to_token(struct scanner *scanner); /* Those and separators. */
void scanner_skip_token(struct scanner *scanner);

/* Skips blanks and separators within the line, and returns how many separators there were. */
size_t scanner_skip_separators(struct scanner *scanner);

/* Take `text`, given in lower case, or decimal digits worth at most `max` (itself at most 10^18),
 * whatever follows them. */
bool scanner_take(struct scanner *scanner, const char *text);
bool scanner_digits(struct scanner *scanner, uint64_t max, uint64_t *value);

/* The same, but only as a whole token. */
bool scanner_word(struct scanner *scanner, const char *word);
bool scanner_number(struct scanner *scanner, uint64_t max, uint64_t *value);

/* Takes a token of digits, however large. */
bool scanner_numeral(struct scanner *scanner);

/* Fails the job at the cursor with "expected <format>, found <what is there>". An invisible
 * character is named, as in 'mo<U+00AD>ve'. */
__attribute__((format(printf, 2, 3))) enum spoold_status
scanner_expected(const struct scanner *scanner, const char *format, ...);

#endif
