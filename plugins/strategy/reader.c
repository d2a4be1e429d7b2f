/* Each rule is evaluated for all 21 histories at once, as a set. */
#include "reader.h"

#include "condition.h"
#include "fast.h"

#include <string.h>

/* Takes the next token if it is in `set`. Returns it, or 0. */
static enum token take(struct reader *reader, unsigned set)
{
    enum token token = reader->lexer.token & set;
    if (token)
        lexer_advance(&reader->lexer);
    return token;
}

static bool fail(const struct reader *reader, const char *expected)
{
    const struct scanner *scanner = &reader->lexer.scanner;
    if (reader->lexer.token & TOKENS_ENDING)
        spoold_error(scanner->output, (size_t)(reader->lexer.after - scanner->start),
                     "expected %s, found the end of the file: the end mark '#' is missing",
                     expected);
    else
        scanner_expected(scanner, "%s", expected);
    return false;
}

/* Like take(), but anything else is an error. */
static enum token need(struct reader *reader, unsigned set, const char *expected)
{
    enum token token = take(reader, set);
    if (!token)
        fail(reader, expected);
    return token;
}

/* test = ("MY" | "YOUR") "LAST" ("1" | "2") ("=" | "#") (move | "NULL") */
static bool test(struct reader *reader, struct test *found)
{
    enum token player = need(reader, TOKENS_PLAYER, "'MY' or 'YOUR'");
    if (!player || !need(reader, TOKEN_LAST, "'LAST1' or 'LAST2'"))
        return false;
    enum token age = need(reader, TOKENS_AGE, "'1' or '2' after 'LAST'");
    if (!age)
        return false;
    enum token relation = need(reader, TOKENS_RELATION, "'=' or '#'");
    if (!relation)
        return false;
    enum token value = need(reader, TOKENS_MOVE | TOKEN_NULL, "'TRADE', 'CHEAT' or 'NULL'");
    if (!value)
        return false;

    enum move move = value == TOKEN_TRADE ? TRADE : value == TOKEN_CHEAT ? CHEAT : NO_MOVE;
    *found = (struct test){player == TOKEN_YOUR, age == TOKEN_TWO, relation == TOKEN_HASH, move};
    return true;
}

/* condition = test [ ("AND" | "OR") condition ] */
static bool condition(struct reader *reader, uint32_t *holds)
{
    struct condition so_far = condition_start();
    enum token joint;
    do {
        struct test next;
        if (!test(reader, &next))
            return false;
        joint = take(reader, TOKEN_AND | TOKEN_OR);
        condition_add(&so_far, next, joint == TOKEN_AND);
    } while (joint);
    *holds = so_far.holds;
    return true;
}

/* "IF" condition */
static bool question(struct reader *reader, uint32_t *holds)
{
    struct lexer *lexer = &reader->lexer;
    const char *then = reader->path == PATH_PLAIN
                           ? NULL
                           : strategy_read_fast(lexer->after, lexer->scanner.end, holds);
    if (!then) {
        lexer_advance(lexer);
        return condition(reader, holds);
    }
    lexer->scanner.at = then;
    lexer->after = then + strlen("THEN");
    lexer->token = TOKEN_THEN;
    return true;
}

static bool begin_branch(struct reader *reader, bool is_else, uint32_t offered, uint32_t taken)
{
    if (reader->watch)
        reader->watch(reader->context,
                      &(struct branch){reader->lexer.scanner.at, is_else, offered, taken});
    return is_else ? need(reader, TOKEN_ELSE, "'ELSE'")
                   : need(reader, TOKEN_THEN, "'AND', 'OR' or 'THEN'");
}

/* statement = move | "IF" condition "THEN" statement "ELSE" statement
 *
 * It runs in the histories `live`, inside `depth` IFs, and adds those where it cheats to `table`.
 */
static bool statement(struct reader *reader, uint32_t live, unsigned depth, uint32_t *table)
{
    const struct scanner *scanner = &reader->lexer.scanner;
    if (reader->lexer.token == TOKEN_IF && depth == NESTING_MAX) {
        spoold_error(scanner->output, scanner_offset(scanner),
                     "expected 'IF' nested at most %d deep, found one more", NESTING_MAX);
        return false;
    }
    if (reader->lexer.token != TOKEN_IF) {
        enum token move =
            need(reader, TOKENS_MOVE,
                 depth || reader->lexer.token == TOKEN_HASH ? "'IF', 'TRADE' or 'CHEAT'"
                                                            : "'IF', 'TRADE', 'CHEAT' or '#'");
        *table |= move == TOKEN_CHEAT ? live : 0;
        return move != 0;
    }

    uint32_t holds;
    return question(reader, &holds) && begin_branch(reader, false, live, live & holds) &&
           statement(reader, live & holds, depth + 1, table) &&
           begin_branch(reader, true, live, live & ~holds) &&
           statement(reader, live & ~holds, depth + 1, table);
}

/* program = statement "." */
bool reader_program(struct reader *reader, uint32_t *table)
{
    *table = 0;
    return statement(reader, HISTORIES_ALL, 0, table) &&
           need(reader, TOKEN_STOP, "'.' to end the program");
}

bool reader_end_mark(struct reader *reader)
{
    lexer_advance(&reader->lexer);
    if (reader->lexer.token == TOKEN_END)
        return true;
    scanner_expected(&reader->lexer.scanner, "nothing after the end mark '#'");
    return false;
}
