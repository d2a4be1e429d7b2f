/* Tells a whole file, even one with a mistake in it, from the head of one. */
#include "strategy.h"

#include "name.h"

/* A tail may start inside a comment or a name. Its first line is dropped, unless that is most of
 * it. */
static void skip_cut_line(struct scanner *tail)
{
    struct scanner ahead = *tail;
    while (!scanner_at_line_end(&ahead))
        ahead.at++;
    if (ahead.at - tail->at < tail->end - ahead.at)
        *tail = ahead;
}

/* '#' is also "not equal", which follows an age. It is the end mark where a program has ended, with
 * or without its full stop, and at the start of a line that follows no age. */
bool strategy_complete(const char *data, size_t size)
{
    struct scanner gap;
    struct scanner_sample sample;
    bool whole = scanner_open_tail(&gap, &sample, data, size);
    if (!whole)
        skip_cut_line(&gap);

    struct skimmer skimmer;
    const struct lexer *lexer = &skimmer.lexer;
    skimmer_open(&skimmer, &gap);
    if (!whole)
        skimmer = (struct skimmer){.lexer = *lexer, .before = TOKEN_ONE};
    for (; lexer->token != TOKEN_END && !skimmer.in_cut_name;
         gap.at = lexer->after, skimmer_advance(&skimmer)) {
        scanner_skip_blanks(&gap);
        bool starts_line = scanner_at_line_end(&gap) || lexer_at_comment(&gap);
        if (lexer->token == TOKEN_HASH && (skimmer.before & (TOKEN_STOP | TOKENS_MOVE) ||
                                           (starts_line && !(skimmer.before & TOKENS_AGE))))
            return true;
    }
    return false;
}
