#include "solver/layout.h"

#include "base/memory.h"
#include "support/random.h"

#include <ctype.h>
#include <stdbool.h>
#include <string.h>

#define MARK "\xef\xbb\xbf"

/* The no-break spaces of Unicode, and that of Latin-1. */
static const char *const wide_blanks[] = {"\u00a0", "\u202f", "\u2007", "\xa0"};

static size_t prefix_size(const char *at, const char *end, const char *prefix)
{
    size_t size = strlen(prefix);
    return (size_t)(end - at) >= size && memcmp(at, prefix, size) == 0 ? size : 0;
}

void layout_vary(struct buffer *to, const struct buffer *file, uint64_t seed)
{
    static const char *const blanks[] = {" ", "\t", "  ", "\u00a0", " \t\u202f"};
    static const char *const ends[] = {"\n", "\r\n", "\r", " \n", "\n\n\t"};
    struct random random = {seed};
    const char *at = file->data, *end = at + file->size;
    at += prefix_size(at, end, MARK);
    if (random_below(&random, 2) || prefix_size(at, end, MARK))
        buffer_add_text(to, MARK);
    while (random_below(&random, 2) && at < end && end[-1] == '\n')
        end--;

    for (; at < end; at++) {
        if (*at == ' ') {
            buffer_add_text(to, blanks[random_below(&random, COUNT_OF(blanks))]);
        } else if (*at == '\n') {
            buffer_add_text(to, ends[random_below(&random, COUNT_OF(ends))]);
        } else {
            bool flip = isalpha((unsigned char)*at) && random_below(&random, 2);
            *buffer_room(to, 1) = (char)(flip ? *at ^ ('a' - 'A') : *at);
            to->size++;
        }
    }
    if (random_below(&random, 2))
        buffer_add_text(to, ends[random_below(&random, COUNT_OF(ends))]);
}

void layout_clean(struct buffer *to, const struct buffer *file)
{
    const char *at = file->data, *end = at + file->size;
    char *out = buffer_room(to, file->size + 1);
    for (at += prefix_size(at, end, MARK); at < end;) {
        size_t blank = *at == '\t';
        for (size_t i = 0; *at & 0x80 && !blank && i < COUNT_OF(wide_blanks); i++)
            blank = prefix_size(at, end, wide_blanks[i]);
        *out++ = (char)(blank ? ' ' : *at == '\r' ? '\n' : tolower((unsigned char)*at));
        at += blank ? blank : 1;
    }
    *out = '\0';
    to->size = (size_t)(out - to->data);
}
