#include "targets/strategy/errors.h"

#include "base/memory.h"
#include "harness/promise.h"
#include "solver/layout.h"
#include "solver/mistake.h"

#include <ctype.h>
#include <string.h>

#define SPACE " \t\r\n"
enum { MOST_PROGRAMS = 100000, DEEPEST = 1000, CONTEST_PROGRAMS = 10, CONTEST_LENGTH = 255 };

/* Reads a source's letters up to their first mistake. */
struct parser {
    const struct source *source;
    size_t next; /* Among the letters. */
    size_t end;  /* Of the file's text. */
    size_t offset;
    const char *expected; /* At that offset. */
    bool is_cut_short;
};

static bool take(struct parser *parser, const char *word)
{
    const struct buffer *letters = &parser->source->letters;
    bool fits = letters->size - parser->next >= strlen(word) &&
                memcmp(letters->data + parser->next, word, strlen(word)) == 0;
    parser->next += fits ? strlen(word) : 0;
    return fits;
}

static bool is_at_mark(const struct parser *parser)
{
    struct parser ahead = *parser;
    return take(&ahead, "#");
}

static bool fail_at(struct parser *parser, size_t offset, const char *expected)
{
    parser->offset = offset;
    parser->expected = expected;
    return false;
}

static size_t offset_of_next(const struct parser *parser)
{
    return parser->source->places[parser->next].offset;
}

/* A file that ends within any word has been cut short, even if that word is out of place. */
static bool fail(struct parser *parser, const char *expected)
{
    static const char *const words[] = {"and",  "cheat", "else", "if",    "last", "my",
                                        "null", "or",    "then", "trade", "your"};
    const struct buffer *letters = &parser->source->letters;
    size_t left = letters->size - parser->next;
    for (size_t i = 0; i < COUNT_OF(words); i++)
        parser->is_cut_short |=
            left < strlen(words[i]) && memcmp(letters->data + parser->next, words[i], left) == 0;
    return fail_at(parser, parser->is_cut_short ? parser->end : offset_of_next(parser), expected);
}

static bool read_test(struct parser *parser)
{
    return (take(parser, "my") || take(parser, "your") || fail(parser, "'MY' or 'YOUR'")) &&
           (take(parser, "last") || fail(parser, "'LAST1' or 'LAST2'")) &&
           (take(parser, "1") || take(parser, "2") || fail(parser, "'1' or '2' after 'LAST'")) &&
           (take(parser, "=") || take(parser, "#") || fail(parser, "'=' or '#'")) &&
           (take(parser, "trade") || take(parser, "cheat") || take(parser, "null") ||
            fail(parser, "'TRADE', 'CHEAT' or 'NULL'"));
}

static bool read_statement(struct parser *parser, unsigned depth)
{
    size_t start = parser->next;
    if (take(parser, "trade") || take(parser, "cheat"))
        return true;
    if (!take(parser, "if"))
        return fail(parser, depth > 0 || is_at_mark(parser) ? "'IF', 'TRADE' or 'CHEAT'"
                                                            : "'IF', 'TRADE', 'CHEAT' or '#'");
    if (depth == DEEPEST)
        return fail_at(parser, parser->source->places[start].offset,
                       "'IF' nested at most 1000 deep, found one more");
    do {
        if (!read_test(parser))
            return false;
    } while (take(parser, "and") || take(parser, "or"));
    return (take(parser, "then") || fail(parser, "'AND', 'OR' or 'THEN'")) &&
           read_statement(parser, depth + 1) && (take(parser, "else") || fail(parser, "'ELSE'")) &&
           read_statement(parser, depth + 1);
}

static bool read_job(struct parser *parser)
{
    const struct source *source = parser->source;
    for (size_t i = 0;; i++) {
        if (i + 1 == source->count && source->bad_name.size > 0)
            return fail_at(parser, source->bad_offset, source->bad_name.data);
        if ((i == source->count || !source->entries[i].name) && take(parser, "#"))
            return parser->next == source->letters.size ||
                   fail_at(parser, offset_of_next(parser), "nothing after the end mark '#'");
        if (!read_statement(parser, 0) ||
            !(take(parser, ".") || fail(parser, "'.' to end the program")))
            return false;
        if (i == MOST_PROGRAMS)
            return fail_at(parser, source->entries[i].offset,
                           "at most 100000 programs, found one more");
    }
}

/* The contest's rules. Each leaves the cursor at the first breach, and says what it expects there,
 * or NULL. */

static const char *breach_in_program(struct rereading *text)
{
    for (size_t length = 0; *text->at;) {
        if (islower((unsigned char)*text->at))
            return "capital letters";
        if (*text->at == '/')
            return "only the words and marks of a program";
        length += !strchr("\r\n", *text->at);
        if (length > CONTEST_LENGTH)
            return "a program to end within 255 characters";
        if (*text->at++ == '.')
            break;
    }
    return NULL;
}

static const char *breach_in_job(struct rereading *text, const struct source *source)
{
    const char *breach = NULL;
    for (size_t i = 0; !breach; i++) {
        bool starts_line = i == 0 || strcspn(text->at, "\n") < strspn(text->at, SPACE);
        text->at += strspn(text->at, SPACE);
        if (!*text->at)
            return NULL;
        if (*text->at == '#' && !starts_line)
            return "'#' on a line of its own";
        if (*text->at == '#') {
            text->at += 1 + strspn(text->at + 1, SPACE);
            return *text->at ? "the end of the file" : NULL;
        }
        if (i == CONTEST_PROGRAMS)
            return "'#' after at most 10 programs";
        bool is_named = i < source->count && source->entries[i].name &&
                        text->start + source->entries[i].offset == text->at;
        breach = is_named ? "a program with no name" : breach_in_program(text);
    }
    return breach;
}

/* A mark is quoted alone, and ends any other token. */
static void check_quotation(const char *message)
{
    const char *quoted = strstr(message, ", found '");
    quoted = quoted ? quoted + strlen(", found '") : "";
    const char *mark = strpbrk(quoted, ".=#");
    PROMISE(!mark || strcmp(mark, "...'") == 0 || strlen(quoted) == strlen("#'"),
            "the quotation runs past a mark: %s", message);
}

void errors_check(const struct result *result, const struct buffer *file,
                  const struct source *source, bool strict)
{
    struct parser parser = {source, .end = (size_t)(layout_text(file).end - file->data)};
    struct rereading text = {.strict = strict};
    bool is_plain = reread_open(&text, result, file, "");
    /* Those errors are about the file as a whole. */
    bool is_unread = strstr(result->text.data, "found UTF-16") ||
                     strstr(result->text.data, "found an empty file");
    if (!is_plain && (strict || is_unread))
        return;

    bool is_grammatical = read_job(&parser);
    const char *breach = strict ? breach_in_job(&text, source) : NULL;
    if (breach && (is_grammatical || text.at <= text.start + parser.offset)) {
        reread_expected(&text, "%s", breach);
        return;
    }
    text.at = text.start + parser.offset;
    text.strict = false;
    reread_expected(&text, "%s%s", is_grammatical ? "no error" : parser.expected,
                    parser.is_cut_short ? ", found the end of the file: the end mark" : "");
    check_quotation(result->text.data);
}
