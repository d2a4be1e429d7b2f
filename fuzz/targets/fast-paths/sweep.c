#include "targets/fast-paths/sweep.h"

#include "vector/vector.h"

#include <string.h>

enum { MOST_LOST = sizeof "TRADE" - 1 };

/* Each of these has some number of choices. It appends that of `index` modulo the number, and
 * returns the number. */

static size_t add_blanks(struct buffer *to, size_t index)
{
    buffer_format(to, "%*s", (int)(index % (WINDOW_SIZE + 1)), "");
    return WINDOW_SIZE + 1;
}

static size_t add_alternative(struct buffer *to, const char *text, size_t size, size_t index)
{
    size_t count = 1, bars = 0;
    for (size_t i = 0; i < size; i++)
        count += text[i] == '|';
    for (size_t i = 0; i < size; i++)
        if (text[i] == '|')
            bars++;
        else if (bars == index % count)
            buffer_add(to, &text[i], 1);
    return count;
}

static size_t add_mistaken(struct buffer *to, const char *text, size_t size, size_t index)
{
    static const char odd[] = "\t\n\v\r !\",/3:;x\xa0"; /* And its NUL. */
    const size_t adding = 2 * sizeof odd, kinds = adding + MOST_LOST;
    size_t kind = index % kinds, place = index / kinds % (size + 1);
    size_t rest = place + (kind < adding ? kind % 2 : 1 + kind - adding);
    buffer_add(to, text, place);
    if (kind < adding)
        buffer_add(to, &odd[kind / 2], 1);
    if (rest < size)
        buffer_add(to, text + rest, size - rest);
    return kinds * (size + 1);
}

size_t sweep_member(struct buffer *to, const char *at, const char *end, size_t index)
{
    size_t members = 1;
    const char *plain = at;
    for (; at < end; at++) {
        if (*at != '^' && *at != '[' && *at != '<')
            continue;
        const char *close =
            *at == '^' ? at : memchr(at, *at == '[' ? ']' : '>', (size_t)(end - at));
        if (!close)
            break;
        buffer_add(to, plain, (size_t)(at - plain));
        size_t count = *at == '^' ? add_blanks(to, index / members)
                                  : (*at == '[' ? add_alternative : add_mistaken)(
                                        to, at + 1, (size_t)(close - at - 1), index / members);
        members = members < SIZE_MAX / count ? members * count : SIZE_MAX;
        at = close;
        plain = close + 1;
    }
    buffer_add(to, plain, (size_t)(end - plain));
    return members;
}
