/* Recognises a job by runs of tokens that prose does not have. The words alone are too common: a
 * letter may well begin "If your last". */
#include "strategy.h"

#include "name.h"

enum { SIGN_SIZE = 5, CERTAIN = SPOOLD_PROBE_MAX, DAMAGED = 50, FAINT = 5 };

struct sign {
    int at_start, elsewhere;  /* The score, by where in the text it is seen. */
    unsigned sets[SIGN_SIZE]; /* What each token may be. A zero ends a shorter sign. */
};

static const struct sign signs[] = {
    {CERTAIN, 0, {TOKEN_HASH, TOKEN_END}},
    {CERTAIN, DAMAGED, {TOKEN_IF, TOKENS_PLAYER, TOKEN_LAST, TOKENS_AGE, TOKENS_RELATION}},
    {CERTAIN, DAMAGED, {TOKENS_MOVE, TOKEN_STOP, TOKENS_MOVE, TOKEN_STOP}},
    {CERTAIN, DAMAGED, {TOKENS_MOVE, TOKEN_STOP, TOKEN_HASH, TOKEN_END}},
    {CERTAIN, 0, {TOKENS_MOVE, TOKEN_STOP, TOKEN_IF, TOKENS_PLAYER, TOKEN_LAST}},
    {DAMAGED, DAMAGED, {TOKEN_LAST, TOKENS_AGE, TOKENS_RELATION, TOKENS_MOVE | TOKEN_NULL}},
    {DAMAGED, DAMAGED, {TOKEN_THEN, TOKENS_MOVE, TOKEN_ELSE, TOKENS_MOVE | TOKEN_IF}},
    {DAMAGED, 0, {TOKENS_MOVE, TOKENS_MOVE | TOKEN_HASH | TOKENS_ENDING}},
    {DAMAGED, 0, {TOKENS_MOVE, TOKEN_STOP, TOKENS_MOVE | TOKEN_HASH | TOKENS_ENDING}},
    {FAINT, 0, {TOKENS_MOVE, TOKEN_STOP}},
    {FAINT, 0, {TOKEN_IF, TOKENS_ENDING}},
    {FAINT, 0, {TOKEN_IF, TOKENS_PLAYER, TOKENS_ENDING}},
    {FAINT, 0, {TOKEN_IF, TOKENS_PLAYER, TOKEN_LAST, TOKENS_AGE | TOKENS_ENDING}},
};

static bool shows(const struct sign *sign, const enum token window[SIGN_SIZE])
{
    for (size_t i = 0; i < SIGN_SIZE && sign->sets[i]; i++)
        if (!(window[i] & sign->sets[i]))
            return false;
    return true;
}

static int score_window(const enum token window[SIGN_SIZE], bool at_start)
{
    int best = 0;
    for (const struct sign *sign = signs; sign < signs + sizeof signs / sizeof *signs; sign++) {
        int score = at_start ? sign->at_start : sign->elsewhere;
        if (score > best && shows(sign, window))
            best = score;
    }
    return best;
}

static void slide(enum token window[SIGN_SIZE], struct skimmer *skimmer)
{
    for (size_t i = 1; i < SIGN_SIZE; i++)
        window[i - 1] = window[i];
    window[SIGN_SIZE - 1] = skimmer->lexer.token;
    skimmer_advance(skimmer);
}

int strategy_probe(const char *data, size_t size)
{
    struct scanner scanner;
    struct scanner_sample sample;
    struct skimmer skimmer;
    scanner_open_probe(&scanner, &sample, data, size);
    skimmer_open(&skimmer, &scanner);

    enum token window[SIGN_SIZE] = {0};
    for (size_t i = 0; i < SIGN_SIZE; i++)
        slide(window, &skimmer);
    int best = score_window(window, true);
    while (best < DAMAGED && window[0] != TOKEN_END) {
        slide(window, &skimmer);
        int score = score_window(window, false);
        best = score > best ? score : best;
    }
    return best;
}
