#include "lexer.h"

#include <string.h>

/* Skips blanks, line ends and comments. */
static void skip_gap(struct scanner *scanner)
{
    for (scanner_skip_space(scanner); lexer_at_comment(scanner); scanner_skip_space(scanner))
        while (!scanner_at_line_end(scanner))
            scanner->at++;
}

/* Reads `word`, whose first letter is at the cursor, wherever blanks or the file's end fall. */
static enum token read_broken_word(struct lexer *lexer, const char *word, enum token token)
{
    struct scanner ahead = lexer->scanner;
    for (; *word; word++, ahead.at++) {
        skip_gap(&ahead);
        if (scanner_at_end(&ahead)) {
            lexer->after = ahead.at;
            return TOKEN_CUT;
        }
        if (scanner_peek(&ahead) != *word)
            return TOKEN_OTHER;
    }
    lexer->after = ahead.at;
    return token;
}

/* Nearly every word is in one piece. With `word` a constant, this unrolls to a few comparisons. */
static inline enum token read_word(struct lexer *lexer, const char *word, enum token token)
{
    const char *at = lexer->scanner.at;
    size_t size = strlen(word), same = 1;
    if ((size_t)(lexer->scanner.end - at) >= size)
        while (same < size && (at[same] | ('a' - 'A')) == word[same])
            same++;
    if (same < size)
        return read_broken_word(lexer, word, token);
    lexer->after = at + size;
    return token;
}

static enum token read_trade_or_then(struct lexer *lexer)
{
    struct scanner second = lexer->scanner;
    second.at++;
    if (scanner_peek(&second) != 'r' && scanner_peek(&second) != 'h')
        skip_gap(&second);
    return scanner_peek(&second) == 'h' ? read_word(lexer, "then", TOKEN_THEN)
                                        : read_word(lexer, "trade", TOKEN_TRADE);
}

static enum token read_token(struct lexer *lexer)
{
    if (scanner_at_end(&lexer->scanner)) {
        lexer->after = lexer->scanner.at;
        return TOKEN_END;
    }
    lexer->after = lexer->scanner.at + 1;
    switch (scanner_peek(&lexer->scanner)) {
    case 'a':
        return read_word(lexer, "and", TOKEN_AND);
    case 'c':
        return read_word(lexer, "cheat", TOKEN_CHEAT);
    case 'e':
        return read_word(lexer, "else", TOKEN_ELSE);
    case 'i':
        return read_word(lexer, "if", TOKEN_IF);
    case 'l':
        return read_word(lexer, "last", TOKEN_LAST);
    case 'm':
        return read_word(lexer, "my", TOKEN_MY);
    case 'n':
        return read_word(lexer, "null", TOKEN_NULL);
    case 'o':
        return read_word(lexer, "or", TOKEN_OR);
    case 't':
        return read_trade_or_then(lexer);
    case 'y':
        return read_word(lexer, "your", TOKEN_YOUR);
    case '1':
        return TOKEN_ONE;
    case '2':
        return TOKEN_TWO;
    case '=':
        return TOKEN_EQUALS;
    case '#':
        return TOKEN_HASH;
    case '.':
        return TOKEN_STOP;
    default:
        return TOKEN_OTHER;
    }
}

void lexer_advance(struct lexer *lexer)
{
    struct scanner *scanner = &lexer->scanner;
    scanner->at = lexer->after;

    /* The usual gap is one space or none, which is not worth a call. */
    scanner->at += scanner_peek(scanner) == ' ';
    int next = scanner_peek(scanner);
    if (next <= ' ' || next > '~' || next == '/')
        skip_gap(scanner);
    lexer->token = read_token(lexer);
}

void lexer_open(struct lexer *lexer, const struct scanner *scanner)
{
    lexer->scanner = *scanner;
    lexer->scanner.separators = ".=#";
    lexer->after = scanner->at;
    lexer_advance(lexer);
}
