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

static bool is_invisible(uint32_t code)
{
    static const uint32_t ranges[][2] = {{0, 8},
                                         {0xa, 0xa},
                                         {0xd, 0x1f},
                                         {0x7f, 0x84},
                                         {0x86, 0x9f},
                                         {0xad, 0xad},
                                         {0x34f, 0x34f},
                                         {0x61c, 0x61c},
                                         {0x115f, 0x1160},
                                         {0x17b4, 0x17b5},
                                         {0x180b, 0x180f},
                                         {0x200b, 0x200f},
                                         {0x202a, 0x202e},
                                         {0x2060, 0x206f},
                                         {0x2800, 0x2800},
                                         {0x3164, 0x3164},
                                         {0xfe00, 0xfe0f},
                                         {0xfeff, 0xfeff},
                                         {0xffa0, 0xffa0},
                                         {0xfff0, 0xfffb},
                                         {0x1bca0, 0x1bca3},
                                         {0x1d173, 0x1d17a},
                                         {0xe0000, 0xe0fff}};
    for (size_t i = 0; i < COUNT_OF(ranges) && code >= ranges[i][0]; i++)
        if (code <= ranges[i][1])
            return true;
    return false;
}

/* By the table of well-formed sequences in the Unicode standard. */
struct layout_character layout_character(const char *at, const char *end)
{
    uint8_t lead = (uint8_t)*at;
    struct layout_character byte = {lead, 1, lead < 0x80, lead < 0x80 && is_invisible(lead)};
    if (lead < 0xc2 || lead > 0xf4)
        return byte;
    size_t size = lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
    uint8_t low = lead == 0xe0 ? 0xa0 : lead == 0xf0 ? 0x90 : 0x80;
    uint8_t high = lead == 0xed ? 0x9f : lead == 0xf4 ? 0x8f : 0xbf;
    uint32_t code = lead % (128U >> size);
    for (size_t i = 1; i < size; i++, low = 0x80, high = 0xbf) {
        if (at + i == end || (uint8_t)at[i] < low || (uint8_t)at[i] > high)
            return byte;
        code = 64 * code + (uint8_t)at[i] % 64;
    }
    return (struct layout_character){code, size, true, is_invisible(code)};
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
    /* Letter case can tell a program's name from the start of a program. */
    bool has_names = memchr(file->data, ':', file->size) ||
                     memmem(file->data, file->size, "\uff1a", strlen("\uff1a"));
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
            bool flip = !has_names && isalpha((unsigned char)*at) && random_below(&random, 2);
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
