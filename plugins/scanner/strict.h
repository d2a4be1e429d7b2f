/* The option `strict`, and what its checks share. A contest's text is ASCII, its blanks are spaces
 * and tabs, and its lines end in LF or CRLF. Each function that returns false has reported the
 * breach. */
#ifndef SCANNER_STRICT_H
#define SCANNER_STRICT_H

#include "scanner/scanner.h"

#include <string.h>

/* The row for a table of options. */
#define STRICT_OPTION                                                                \
    {                                                                                \
        .name = "strict", .help = "Accept only what the contest's statement allows", \
        .type = SPOOLD_BOOLEAN, .default_value = "no"                                \
    }

/* Like scanner_open(), but refuses a byte-order mark, and keeps a final Ctrl-Z in the text. */
bool strict_open(struct scanner *scanner, const struct spoold_input *input,
                 struct spoold_output *output);

/* Reports "expected <what> (strict), found ..." at the cursor. Always false. */
bool strict_fail(const struct scanner *scanner, const char *what);

/* These take what they name, if it is next, and report nothing. */
void strict_skip_blanks(struct scanner *scanner);
bool strict_take_line_end(struct scanner *scanner);

/* Letter case counts. Inline, so that the comparison is with a constant. */
static inline bool strict_take_word(struct scanner *scanner, const char *word)
{
    strict_skip_blanks(scanner);
    size_t size = strlen(word);
    return (size_t)(scanner->end - scanner->at) >= size && memcmp(scanner->at, word, size) == 0 &&
           scanner_word(scanner, word);
}

/* Each first skips blanks. The last takes empty lines too. */
bool strict_number(struct scanner *scanner, uint64_t min, uint64_t max, const char *what,
                   uint64_t *number);
bool strict_end_line(struct scanner *scanner);
bool strict_end_file(struct scanner *scanner);

#endif
