/* Tells a whole file, even one with a mistake in it, from the head of one. */
#include "strategy.h"

#include "lexer.h"

/* '#' is also "not equal", which follows an age. It is the end mark where a program has ended, with
 * or without its full stop, and at the start of a line that follows no age. */
bool strategy_complete(const char *data, size_t size)
{
    struct scanner tail;
    struct scanner_sample sample;
    enum token before = scanner_open_tail(&tail, &sample, data, size) ? TOKEN_STOP : TOKEN_ONE;

    struct lexer lexer;
    for (lexer_open(&lexer, &tail); lexer.token != TOKEN_END; lexer_advance(&lexer)) {
        scanner_skip_blanks(&tail);
        bool starts_line = scanner_at_line_end(&tail);
        if (lexer.token == TOKEN_HASH &&
            (before & (TOKEN_STOP | TOKENS_MOVE) || (starts_line && !(before & TOKENS_AGE))))
            return true;
        before = lexer.token;
        tail.at = lexer.after;
    }
    return false;
}
