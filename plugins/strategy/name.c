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

const char *name_take(struct lexer *lexer)
{
    if (lexer->token == TOKEN_HASH)
        return NULL;
    char last[MOVE_LENGTH + 1] = "     ";
    for (struct scanner ahead = lexer->scanner;
         !scanner_at_line_end(&ahead) && !lexer_at_comment(&ahead);) {
        const char *at = ahead.at;
        int next = scanner_peek(&ahead);
        if ((next == ':' || next > '~') &&
            (scanner_take(&ahead, ":") || scanner_take(&ahead, WIDE_COLON))) {
            lexer->after = ahead.at;
            lexer_advance(lexer);
            return at;
        }
        if (next == '.' && (strcmp(last, "trade") == 0 || strcmp(last, "cheat") == 0))
            break;
        memmove(last, last + 1, MOVE_LENGTH - 1);
        last[MOVE_LENGTH - 1] = (char)next;
        ahead.at += next > '~' ? unicode_read(at, ahead.end).size : 1;
        scanner_skip_blanks(&ahead);
    }
    return NULL;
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

bool name_read(struct name *name, struct scanner scanner)
{
    if (scanner_at_end(&scanner)) {
        spoold_error(scanner.output, scanner_offset(&scanner),
                     "expected a name, found only its colon");
        return false;
    }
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

void skimmer_open(struct skimmer *skimmer, const struct scanner *text)
{
    skimmer->before = TOKEN_STOP;
    lexer_open(&skimmer->lexer, text);
    name_take(&skimmer->lexer);
}

void skimmer_advance(struct skimmer *skimmer)
{
    bool ends_program = skimmer->before & TOKENS_MOVE && skimmer->lexer.token == TOKEN_STOP;
    skimmer->before = skimmer->lexer.token;
    lexer_advance(&skimmer->lexer);
    if (ends_program)
        name_take(&skimmer->lexer);
}
