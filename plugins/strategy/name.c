#include "name.h"

#include "scanner/unicode.h"

#include <inttypes.h>
#include <string.h>

#define WIDE_COLON "\uff1a" /* What a Chinese or Japanese keyboard types. */
#define MOVE_LENGTH 5

bool name_may_occur(const struct scanner *text)
{
    size_t size = (size_t)(text->end - text->at);
    return memchr(text->at, ':', size) || memchr(text->at, WIDE_COLON[0], size);
}

static bool take_colon(struct scanner *scanner)
{
    int next = scanner_peek(scanner);
    return (next == ':' || next > '~') &&
           (scanner_take(scanner, ":") || scanner_take(scanner, WIDE_COLON));
}

/* Moves past the colon of a name and returns it. Without one, stops where no name can go on. */
static const char *find_colon(struct scanner *ahead)
{
    char last[MOVE_LENGTH + 1] = "     ";
    while (!scanner_at_line_end(ahead) && !lexer_at_comment(ahead)) {
        const char *at = ahead->at;
        int next = scanner_peek(ahead);
        if (take_colon(ahead))
            return at;
        if (next == '.' && (strcmp(last, "trade") == 0 || strcmp(last, "cheat") == 0))
            break;
        memmove(last, last + 1, MOVE_LENGTH - 1);
        last[MOVE_LENGTH - 1] = (char)next;
        ahead->at += next > '~' ? unicode_read(at, ahead->end).size : 1;
        scanner_skip_blanks(ahead);
    }
    return NULL;
}

const char *name_take(struct lexer *lexer)
{
    struct scanner ahead = lexer->scanner;
    const char *colon = lexer->token == TOKEN_HASH ? NULL : find_colon(&ahead);
    if (colon) {
        lexer->after = ahead.at;
        lexer_advance(lexer);
    }
    return colon;
}

/* A program that lacks its full stop, or has a colon for it, must not pass for a name. "Cheat once"
 * and "CHEAT: CHEAT." are natural names, so a move counts only in capitals and with no program
 * right after its colon. */
static bool starts_like_program(struct scanner text)
{
    struct lexer lexer;
    lexer_open(&lexer, &text);
    if (lexer.token == TOKEN_IF) {
        lexer_advance(&lexer);
        bool has_player = lexer.token & TOKENS_PLAYER;
        lexer_advance(&lexer);
        return has_player && lexer.token == TOKEN_LAST;
    }
    if (!(lexer.token & TOKENS_MOVE) ||
        memcmp(text.at, lexer.token == TOKEN_TRADE ? "TRADE" : "CHEAT", MOVE_LENGTH) != 0)
        return false;
    text.at = lexer.after;
    scanner_skip_blanks(&text);
    if (!take_colon(&text))
        return text.at > lexer.after;
    scanner_skip_blanks(&text);
    return scanner_at_line_end(&text) || lexer_at_comment(&text);
}

/* Joiners, variation selectors and tags are invisible, but some scripts and emoji need them. */
static bool shapes_neighbours(uint32_t code)
{
    return code == 0x200c || code == 0x200d || (code >= 0x180b && code <= 0x180f) ||
           (code >= 0xfe00 && code <= 0xfe0f) || code >= 0xe0020;
}

static bool check_character(const struct scanner *scanner, struct character next, size_t length)
{
    size_t offset = scanner_offset(scanner);
    if (length > NAME_LENGTH_MAX)
        spoold_error(scanner->output, offset,
                     "expected a name of at most %d characters, found more", NAME_LENGTH_MAX);
    else if (!unicode_is_utf8(next))
        spoold_error(scanner->output, offset,
                     "expected a name in UTF-8, found the byte 0x%02" PRIX32
                     ": save the file as UTF-8",
                     next.code);
    else if (unicode_is_invisible(next.code) && !shapes_neighbours(next.code))
        spoold_error(scanner->output, offset, "expected a name, found the invisible U+%04" PRIX32,
                     next.code);
    else
        return true;
    return false;
}

bool name_read(struct name *name, struct scanner scanner, const char *colon)
{
    if (scanner.at == colon || starts_like_program(scanner)) {
        spoold_error(scanner.output, scanner_offset(&scanner), "expected a name, found %s",
                     scanner.at == colon ? "only its colon"
                                         : "the start of a program: end that with '.', or choose "
                                           "another name");
        return false;
    }
    scanner.end = colon;
    char *out = name->text;
    bool gap = false;
    for (size_t length = 0; !scanner_at_end(&scanner);) {
        struct character next = unicode_read(scanner.at, scanner.end);
        length += 1u + gap;
        if (!check_character(&scanner, next, length))
            return false;
        out = mempcpy(gap ? stpcpy(out, " ") : out, scanner.at, next.size);
        const char *after = scanner.at += next.size;
        scanner_skip_blanks(&scanner);
        gap = scanner.at > after;
    }
    *out = '\0';
    return true;
}

static void skip_name(struct skimmer *skimmer)
{
    struct lexer *lexer = &skimmer->lexer;
    if (lexer->token == TOKEN_HASH || name_take(lexer))
        return;
    struct scanner ahead = lexer->scanner;
    find_colon(&ahead);
    skimmer->in_cut_name = scanner_at_end(&ahead) && !starts_like_program(lexer->scanner);
}

void skimmer_open(struct skimmer *skimmer, const struct scanner *text)
{
    *skimmer = (struct skimmer){.before = TOKEN_STOP};
    lexer_open(&skimmer->lexer, text);
    skip_name(skimmer);
}

void skimmer_advance(struct skimmer *skimmer)
{
    bool ends_program = skimmer->before & TOKENS_MOVE && skimmer->lexer.token == TOKEN_STOP;
    skimmer->before = skimmer->lexer.token;
    lexer_advance(&skimmer->lexer);
    if (ends_program)
        skip_name(skimmer);
}
