/* Spells a text with one letter for each token, and says the rules as a shell's patterns. */
#include "solver/oracle.h"

#include "base/memory.h"

#include <ctype.h>
#include <fnmatch.h>
#include <string.h>

#define SPACE " \r\n"

/* Also: H for a '#' that starts its line, $ for the end, ~ for a word that the end cuts, and ?. */
static const struct {
    const char *word;
    char letter;
} tokens[] = {{"if", 'i'},    {"then", 't'},  {"else", 'e'}, {"and", 'j'}, {"or", 'j'}, {"my", 'p'},
              {"your", 'p'},  {"last", 'l'},  {"1", 'a'},    {"2", 'a'},   {"=", '='},  {"#", '#'},
              {"trade", 'm'}, {"cheat", 'm'}, {"null", 'n'}, {".", '.'}};

static const char *after(const char *text, const char *set)
{
    while (*text && strchr(set, *text))
        text++;
    return text;
}

static char take_token(const char **text)
{
    const char *start = after(*text, SPACE);
    for (size_t i = 0; i < COUNT_OF(tokens) && *start; i++) {
        const char *word = tokens[i].word;
        for (*text = start;
             *word && tolower((unsigned char)*(*text = after(*text, SPACE))) == *word; word++)
            ++*text;
        if (!*word || !**text)
            return (char)(*word ? '~' : tokens[i].letter);
    }
    *text = start + (*start != '\0');
    return *start ? '?' : '$';
}

static bool starts_like_program(const char *text)
{
    if (strncmp(text, "TRADE ", 6) == 0 || strncmp(text, "CHEAT ", 6) == 0)
        return true;
    const char *wanted = "ipl";
    while (*wanted && take_token(&text) == *wanted)
        wanted++;
    return !*wanted;
}

/* Where a program may start. True if the rest may be a name that the end has cut. */
static bool take_name(const char **text)
{
    const char *start = after(*text, SPACE), *at = start;
    char last[] = "     ";
    for (; *start != '#' && *at && *at != '\r' && *at != '\n'; at = after(at + 1, " ")) {
        if (*at == ':' || strncmp(at, "\uff1a", 3) == 0) {
            *text = at + (*at == ':' ? 1 : 3);
            return false;
        }
        if (*at == '.' && (strcasecmp(last, "trade") == 0 || strcasecmp(last, "cheat") == 0))
            return false;
        memmove(last, last + 1, 4);
        last[4] = *at;
    }
    return !*at && !starts_like_program(start);
}

/* Appends the letters. Returns how many of them come before a name that may be cut. */
static size_t spell(struct buffer *letters, char *text, bool is_tail)
{
    for (char *at = text; *at; at++)
        if (at[0] == '/' && at[1] == '/')
            for (; at[1] && at[1] != '\r' && at[1] != '\n'; at++)
                at[0] = at[1] = '\n';

    const char *at = text;
    size_t sure = take_name(&at) && !is_tail ? 0 : SIZE_MAX;
    for (char letter = 0, before; letter != '$';) {
        const char *gap = after(at, " ");
        before = letter;
        letter = take_token(&at);
        buffer_add(letters, letter == '#' && *gap != '#' ? "H" : &letter, 1);
        if (before == 'm' && letter == '.' && take_name(&at) && sure == SIZE_MAX)
            sure = letters->size;
    }
    return sure < letters->size ? sure : letters->size;
}

static bool fits(struct buffer *letters, const char *const *patterns)
{
    for (; *patterns; patterns++)
        if (fnmatch(*patterns, buffer_text(letters), 0) == 0)
            return true;
    return false;
}

#define FITS(letters, ...) fits(letters, (const char *const[]){__VA_ARGS__, NULL})

static int score(char *start)
{
    SCOPED_BUFFER(letters);
    spell(&letters, start, false);
    if (FITS(&letters, "[#H]$", "ipla[=#H]*", "m.m.*", "m.[#H]$", "m.ipl*"))
        return 100;
    if (FITS(&letters, "*ipla[=#H]*", "*m.m.*", "*m.[#H]$", "*la[=#H][mn]*", "*tme[mi]*",
             "m[m#H$~]*", "m.[m#H$~]*"))
        return 50;
    return FITS(&letters, "m.*", "i[$~]*", "ip[$~]*", "ipl[a$~]*") ? 5 : 0;
}

static bool complete(const struct views *views)
{
    char *tail = views->tail.data;
    size_t first_line = strcspn(tail, "\r\n");
    if (!views->tail_is_whole && 2 * first_line < views->tail.size)
        tail += first_line;

    SCOPED_BUFFER(letters);
    buffer_add_text(&letters, views->tail_is_whole ? "." : "a");
    letters.size = spell(&letters, tail, !views->tail_is_whole);
    return FITS(&letters, "*[.m]#*", "*[!a]H*");
}

const struct recogniser oracle_recogniser = {score, complete};
