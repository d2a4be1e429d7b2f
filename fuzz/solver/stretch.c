#include "solver/stretch.h"

#include "harness/pace.h"

#include <ctype.h>
#include <string.h>

#define LONGEST ((size_t)4 << 20)
#define ORDINARY 256 /* A stretch of this many bytes costs about as much as a whole small job. */

struct repeat {
    const uint8_t *open, *body, *close;
    size_t count;
};

static bool find_repeat(const uint8_t *at, const uint8_t *end, struct repeat *repeat)
{
    while ((at = memchr(at, '{', (size_t)(end - at)))) {
        *repeat = (struct repeat){.open = at++};
        for (; at < end && isdigit(*at) && repeat->count < LONGEST; at++)
            repeat->count = 10 * repeat->count + (size_t)(*at - '0');
        repeat->close = memchr(at, '}', (size_t)(end - at));
        if (repeat->close && *at == ':' && at + 1 < repeat->close) {
            repeat->body = at + 1;
            return true;
        }
    }
    return false;
}

static void add_repeat(struct buffer *to, const struct repeat *repeat)
{
    size_t size = (size_t)(repeat->close - repeat->body);
    const uint8_t *mark = memchr(repeat->body, '@', size);
    for (size_t i = 0; i < repeat->count; i++) {
        buffer_add(to, repeat->body, mark ? (size_t)(mark - repeat->body) : size);
        if (mark)
            buffer_format(to, "%zu%.*s", i, (int)(repeat->close - mark - 1), mark + 1);
    }
}

bool stretch(struct buffer *to, struct choices file)
{
    const uint8_t *at, *end = file.data + file.size;
    struct repeat repeat;
    size_t added = 0;
    for (at = file.data; find_repeat(at, end, &repeat); at = repeat.close)
        added += repeat.count * (size_t)(repeat.close - repeat.body);
    if (added > LONGEST || !pace_allows(added / ORDINARY, file.data, file.size))
        return false;

    for (at = file.data; find_repeat(at, end, &repeat); at = repeat.close + 1) {
        buffer_add(to, at, (size_t)(repeat.open - at));
        add_repeat(to, &repeat);
    }
    buffer_add(to, at, (size_t)(end - at));
    buffer_text(to);
    return true;
}
