#include "grade/grade.h"

#include "base/escape.h"
#include "scanner/unicode.h"

#include <ctype.h>
#include <iconv.h>
#include <string.h>

enum { EXCERPT_SIZE = 100, CONTEXT_BEFORE = 40 };

struct lines {
    struct grade_text rest, line;
    uint64_t number;
};

static size_t size_of(struct grade_text text)
{
    return (size_t)(text.end - text.at);
}

static bool starts_with(struct grade_text text, const char *mark)
{
    return size_of(text) >= strlen(mark) && memcmp(text.at, mark, strlen(mark)) == 0;
}

void grade_decode(struct buffer *text)
{
    char *in = buffer_text(text);
    struct grade_text whole = {in, in + text->size};
    if (!starts_with(whole, "\xff\xfe") && !starts_with(whole, "\xfe\xff"))
        return;
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    if ((intptr_t)converter == -1)
        return;
    struct buffer decoded = {0};
    size_t left = text->size, room = 2 * left;
    char *out = buffer_room(&decoded, room);
    if (iconv(converter, &in, &left, &out, &room) == (size_t)-1) {
        buffer_free(&decoded);
    } else {
        decoded.size = (size_t)(out - decoded.data);
        buffer_free(text);
        *text = decoded;
    }
    iconv_close(converter);
}

static void next_line(struct lines *lines)
{
    struct grade_text *rest = &lines->rest;
    const char *start = rest->at;
    while (rest->at < rest->end && *rest->at != '\n' && *rest->at != '\r')
        rest->at++;
    lines->line = start < rest->end ? (struct grade_text){start, rest->at} : (struct grade_text){0};
    rest->at += starts_with(*rest, "\r\n") ? 2 : rest->at < rest->end;
    lines->number++;
}

static struct lines first_line(struct grade_text text)
{
    struct lines lines = {.rest = text};
    lines.rest.at += starts_with(text, "\ufeff") ? strlen("\ufeff") : 0;
    /* A lone line end is the last one of an empty text. */
    struct lines ahead = lines;
    next_line(&ahead);
    if (ahead.line.at == ahead.line.end && size_of(ahead.rest) == 0)
        lines.rest = ahead.rest;
    next_line(&lines);
    return lines;
}

/* True if there was any. */
static bool skip_space(struct grade_text *text)
{
    const char *start = text->at;
    while (text->at < text->end) {
        struct character next = unicode_read(text->at, text->end);
        if (next.code != '\n' && next.code != '\r' &&
            !(unicode_is_utf8(next) && unicode_is_blank(next.code)))
            break;
        text->at += next.size;
    }
    return text->at > start;
}

/* "0:1" is "0: 1" laid out badly, but "12" is not "1 2". */
static bool differ_in_layout_only(struct grade_text one, struct grade_text other)
{
    for (bool after_word = false;;) {
        bool gaps_differ = skip_space(&one) != skip_space(&other);
        if (one.at == one.end || other.at == other.end)
            return one.at == one.end && other.at == other.end;
        struct character a = unicode_read(one.at, one.end), b = unicode_read(other.at, other.end);
        bool in_word = a.code >= 0x80 || isalnum((int)a.code);
        if (a.code != b.code || a.size != b.size || (gaps_differ && after_word && in_word))
            return false;
        after_word = in_word;
        one.at += a.size;
        other.at += b.size;
    }
}

static void skip_empty_lines(struct lines *lines)
{
    while (lines->line.at && differ_in_layout_only(lines->line, (struct grade_text){0}))
        next_line(lines);
}

static struct grade_text from_line(const struct lines *lines)
{
    return lines->line.at ? (struct grade_text){lines->line.at, lines->rest.end} : lines->line;
}

struct grade grade_answer(struct grade_text expected, struct grade_text answer)
{
    struct lines want = first_line(expected), got = first_line(answer);
    for (; want.line.at && got.line.at && size_of(want.line) == size_of(got.line) &&
           memcmp(want.line.at, got.line.at, size_of(got.line)) == 0;
         next_line(&got))
        next_line(&want);
    if (!want.line.at && !got.line.at)
        return (struct grade){.verdict = GRADE_RIGHT};
    if (differ_in_layout_only(from_line(&want), from_line(&got)))
        return (struct grade){GRADE_LAYOUT, got.number, want.line, got.line};

    /* Not all the lines that are left can agree, so this ends. */
    for (;; next_line(&want), next_line(&got)) {
        skip_empty_lines(&want);
        skip_empty_lines(&got);
        if (!differ_in_layout_only(want.line, got.line))
            return (struct grade){GRADE_WRONG, got.number, want.line, got.line};
    }
}

/* Moves back to the start of a character. */
static const char *align(const char *at, const char *start)
{
    for (int step = 0; step < 3 && at > start && (*at & 0xc0) == 0x80; step++)
        at--;
    return at;
}

void grade_excerpt(struct buffer *to, struct grade_text line, struct grade_text other)
{
    size_t same = 0;
    while (same < size_of(line) && same < size_of(other) && line.at[same] == other.at[same])
        same++;
    struct grade_text shown = line;
    if (same > EXCERPT_SIZE - CONTEXT_BEFORE &&
        (size_of(line) > EXCERPT_SIZE || size_of(other) > EXCERPT_SIZE))
        shown.at = align(line.at + same - CONTEXT_BEFORE, line.at);
    if (size_of(shown) > EXCERPT_SIZE)
        shown.end = align(shown.at + EXCERPT_SIZE, shown.at);
    buffer_add_text(to, shown.at > line.at ? "..." : "");
    escape_bytes(to, shown.at, size_of(shown));
    buffer_add_text(to, shown.end < line.end ? "..." : "");
}
