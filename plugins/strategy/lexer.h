/* The words and marks of the language. Blanks, line ends and comments mean nothing, even inside a
 * word, and none is needed between words: no word begins with another. */
#ifndef STRATEGY_LEXER_H
#define STRATEGY_LEXER_H

#include "scanner/scanner.h"

/* One bit each, so that they combine into sets. */
enum token {
    TOKEN_IF = 1 << 0,
    TOKEN_THEN = 1 << 1,
    TOKEN_ELSE = 1 << 2,
    TOKEN_AND = 1 << 3,
    TOKEN_OR = 1 << 4,
    TOKEN_MY = 1 << 5,
    TOKEN_YOUR = 1 << 6,
    TOKEN_LAST = 1 << 7,
    TOKEN_ONE = 1 << 8,
    TOKEN_TWO = 1 << 9,
    TOKEN_EQUALS = 1 << 10,
    TOKEN_HASH = 1 << 11,
    TOKEN_TRADE = 1 << 12,
    TOKEN_CHEAT = 1 << 13,
    TOKEN_NULL = 1 << 14,
    TOKEN_STOP = 1 << 15,
    TOKEN_END = 1 << 16,   /* The end of the text. */
    TOKEN_CUT = 1 << 17,   /* The text ends inside a word. */
    TOKEN_OTHER = 1 << 18, /* One byte that starts no token. */

    TOKENS_PLAYER = TOKEN_MY | TOKEN_YOUR,
    TOKENS_AGE = TOKEN_ONE | TOKEN_TWO,
    TOKENS_RELATION = TOKEN_EQUALS | TOKEN_HASH,
    TOKENS_MOVE = TOKEN_TRADE | TOKEN_CHEAT,
    TOKENS_ENDING = TOKEN_END | TOKEN_CUT
};

struct lexer {
    struct scanner scanner; /* At the start of the current token. */
    const char *after;      /* Where that token ends. */
    enum token token;
};

/* Reads the first token at or after the scanner's cursor. */
void lexer_open(struct lexer *lexer, const struct scanner *scanner);
void lexer_advance(struct lexer *lexer);

static inline bool lexer_at_comment(const struct scanner *scanner)
{
    return scanner->end - scanner->at >= 2 && scanner->at[0] == '/' && scanner->at[1] == '/';
}

#endif
