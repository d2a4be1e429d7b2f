#include "solver/layout.h"

#include "base/memory.h"
#include "support/random.h"

#include <ctype.h>
#include <stdbool.h>
#include <string.h>

#define MARK "\xef\xbb\xbf"

/* Unicode's white space, less the space, CR and LF; and the no-break space of Latin-1. */
static const char *const other_blanks[] = {
    "\t",     "\v",     "\f",     "\xc2\x85", "\u00a0", "\u1680", "\u2000", "\u2001",
    "\u2002", "\u2003", "\u2004", "\u2005",   "\u2006", "\u2007", "\u2008", "\u2009",
    "\u200a", "\u2028", "\u2029", "\u202f",   "\u205f", "\u3000", "\xa0"};

static size_t prefix_size(const char *at, const char *end, const char *prefix)
{
    size_t size = strlen(prefix);
    return (size_t)(end - at) >= size && memcmp(at, prefix, size) == 0 ? size : 0;
}

/* Where the text ends: at the first Ctrl-Z that only others, ASCII blanks and line ends follow. */
static const char *text_end(const struct buffer *file)
{
    const char *end = file->data + file->size, *first = NULL;
    for (const char *at = file->data; at < end; at++)
        if (*at == '\x1a')
            first = first ? first : at;
        else if (*at != ' ' && *at != '\t' && *at != '\r' && *at != '\n')
            first = NULL;
    return first ? first : end;
}

size_t layout_line_end(const char *at, const char *end)
{
    return prefix_size(at, end, "\r\n") ? 2 : *at == '\r' || *at == '\n';
}

size_t layout_blank(const char *at, const char *end)
{
    size_t size = *at == ' ';
    for (size_t i = 0; (*at < ' ' || *at > '~') && !size && i < COUNT_OF(other_blanks); i++)
        size = prefix_size(at, end, other_blanks[i]);
    return size;
}

struct span layout_text(const struct buffer *file)
{
    const char *end = text_end(file);
    return (struct span){file->data + prefix_size(file->data, end, MARK), end};
}

bool layout_is_plain(const struct buffer *file, const char *banned)
{
    for (const char *at = file->data, *end = at + file->size; at < end; at++)
        if (isprint((unsigned char)*at)
                ? strchr(banned, *at) != NULL
                : *at != '\t' && *at != '\n' && !prefix_size(at, end, "\r\n"))
            return false;
    return true;
}

void layout_vary(struct buffer *to, const struct buffer *file, uint64_t seed)
{
    static const char *const blanks[] = {" ", "\t", "  ", "\u00a0", " \t\u202f", "\f", "\u3000"};
    /* The last adds an empty line, which would part two rows of a Domineering picture. */
    static const char *const ends[] = {"\n", "\r\n", "\r ", " \n", "\n\n\t"};
    struct random random = {seed};
    struct span text = layout_text(file);
    const char *at = text.at, *end = text.end;
    if (random_below(&random, 2) || prefix_size(at, end, MARK))
        buffer_add_text(to, MARK);
    while (random_below(&random, 2) && at < end && end[-1] == '\n')
        end--;

    for (size_t size; at < end; at += size ? size : 1) {
        size = layout_line_end(at, end);
        if (size) {
            bool after_word = at > text.at && isalnum((unsigned char)at[-1]);
            buffer_add_text(to,
                            ends[random_below(&random, (uint32_t)COUNT_OF(ends) - !after_word)]);
        } else if (*at == ' ') {
            buffer_add_text(to, blanks[random_below(&random, COUNT_OF(blanks))]);
        } else {
            bool flip = isalpha((unsigned char)*at) && random_below(&random, 2);
            *buffer_room(to, 1) = (char)(flip ? *at ^ ('a' - 'A') : *at);
            to->size++;
        }
    }
    if (random_below(&random, 2))
        buffer_add_text(to, ends[random_below(&random, COUNT_OF(ends))]);
    if (random_below(&random, 2))
        buffer_add_text(to, "\x1a");
}

void layout_clean(struct buffer *to, const struct buffer *file)
{
    struct span text = layout_text(file);
    char *out = buffer_room(to, file->size + 1);
    for (const char *at = text.at; at < text.end;) {
        size_t blank = layout_blank(at, text.end), line_end = layout_line_end(at, text.end);
        *out++ = (char)(blank ? ' ' : line_end ? '\n' : tolower((unsigned char)*at));
        at += blank + line_end ? blank + line_end : 1;
    }
    *out = '\0';
    to->size = (size_t)(out - to->data);
}
