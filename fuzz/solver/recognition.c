#include "solver/recognition.h"

#include "harness/job.h"
#include "harness/promise.h"
#include "solver/layout.h"

#include <ctype.h>
#include <string.h>

enum { TAIL_SIZE = 64 << 10, NO_BREAK_SPACE = 0xa0 };

/* Which byte of each pair is the low one, or -1 if the file is not UTF-16. Takes any mark. */
static int take_utf16(struct span *text)
{
    size_t size = (size_t)(text->end - text->at);
    const char *at = text->at;
    for (int low = 0; low < 2; low++) {
        bool marked = size >= 2 && at[low] == '\xff' && at[!low] == '\xfe';
        text->at += marked ? 2 : 0;
        if (marked || (size >= 4 && at[low] && !at[!low] && at[2 + low] && !at[2 + !low]))
            return low;
    }
    return -1;
}

/* The file's first characters, or its last. True if they are all of it. */
static bool cut(struct buffer *to, const struct buffer *file, bool last)
{
    struct span text = {file->data, file->data + file->size};
    int low = take_utf16(&text);
    if (low < 0)
        text = layout_text(file);
    size_t size = (size_t)(text.end - text.at), width = low < 0 ? 1 : 2;
    size_t most = low >= 0 ? SPOOLD_PROBE_SIZE : last ? TAIL_SIZE : size;
    size_t count = size / width < most ? size / width : most;
    const char *from = text.at + (last ? size / width - count : 0) * width + (low > 0);
    char *out = buffer_room(to, count + 1);
    for (to->size = 0; to->size < count; to->size++)
        out[to->size] = from[to->size * width];
    return size <= most * width;
}

static void drop_invisible(struct buffer *text)
{
    char *out = text->data;
    for (const char *at = out, *end = at + text->size; at < end;) {
        struct layout_character next = layout_character(at, end);
        if (next.size == 1 || !next.invisible)
            out = (char *)memmove(out, at, next.size) + next.size;
        at += next.size;
    }
    text->size = (size_t)(out - text->data);
}

/* False if a character holds the byte that alone is a blank. It may be taken either way. */
static bool level(struct buffer *text)
{
    bool plain = true;
    for (char *at = buffer_text(text), *end = at + text->size; at < end;) {
        size_t size = layout_character(at, end).size;
        if (layout_blank(at, end))
            memset(at, ' ', size);
        else if (*at == '\0')
            *at = '\x7f';
        plain &= size == 1 || !memchr(at, NO_BREAK_SPACE, size);
        at += size;
    }
    return plain;
}

void recognition_check(const struct recogniser *recogniser, const struct buffer *file)
{
    struct views views = {0};
    size_t probed = file->size < SPOOLD_PROBE_SIZE ? file->size : SPOOLD_PROBE_SIZE;
    cut(&views.start, &(struct buffer){.data = file->data, .size = probed}, false);
    drop_invisible(&views.start);
    level(&views.start);
    int score = job_probe(file->data, file->size), expected = recogniser->score(views.start.data);
    PROMISE(score == expected, "the probe's score is %d, not %d", score, expected);

    struct span whole = {file->data, file->data + file->size};
    views.has_control_z = take_utf16(&whole) < 0 && layout_text(file).end < whole.end;
    cut(&views.head, file, false);
    views.tail_is_whole = cut(&views.tail, file, true);
    bool complete = job_complete(file->data, file->size);
    if (level(&views.head) && level(&views.tail))
        PROMISE(complete == recogniser->complete(&views), "complete() wrongly says %s",
                complete ? "yes" : "no");
    buffer_free(&views.start);
    buffer_free(&views.head);
    buffer_free(&views.tail);
}

bool recognition_has_end_mark(const char *tail, const char *word)
{
    const char *last = NULL, *after = NULL;
    for (const char *at = tail; *at; at++) {
        if (!isalpha((unsigned char)*at) || (at > tail && isalpha((unsigned char)at[-1])))
            continue;
        for (last = after = at; isalpha((unsigned char)*after);)
            after++;
        if ((size_t)(after - last) == strlen(word) && strncasecmp(last, word, strlen(word)) == 0)
            return true;
    }
    if (!last || strpbrk(after, "0123456789") || !strpbrk(after, "\r\n"))
        return false;
    size_t size = (size_t)(after - last), shared = 0;
    for (const char *letter = word; *letter; letter++)
        shared += memchr(last, *letter, size) || memchr(last, toupper(*letter), size);
    return shared + 1 >= strlen(word) && size <= strlen(word) + 1;
}
