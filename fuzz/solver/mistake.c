#include "solver/mistake.h"

#include "harness/promise.h"
#include "solver/layout.h"

#include <stdlib.h>
#include <string.h>

#define SPACE " \t\r\n"

bool reread_open(struct rereading *text, const struct result *result, const struct buffer *file,
                 const char *banned)
{
    text->result = result;
    text->start = text->at = file->data;
    text->gaps = text->strict ? SPACE : text->gaps;
    return layout_is_plain(file, banned) && strspn(file->data, SPACE) < file->size;
}

static size_t next_token(struct rereading *text)
{
    size_t size = 0;
    while (*text->at && strchr(text->strict ? " \t" : text->gaps, *text->at))
        text->at++;
    while (!strchr(text->gaps, text->at[size]))
        size++;
    return size;
}

bool reread_word(struct rereading *text, const char *word)
{
    size_t size = next_token(text);
    bool fits =
        size == strlen(word) && (text->strict ? strncmp : strncasecmp)(text->at, word, size) == 0;
    text->at += fits ? size : 0;
    return fits;
}

bool reread_number(struct rereading *text, uint64_t min, uint64_t max, uint64_t *number)
{
    size_t size = next_token(text);
    *number = strtoull(text->at, NULL, 10);
    bool fits =
        size > 0 && strspn(text->at, "0123456789") == size && *number >= min && *number <= max;
    text->at += fits ? size : 0;
    return fits;
}

bool reread_at_end(struct rereading *text)
{
    next_token(text);
    return !*text->at;
}

bool reread_end_line(struct rereading *text)
{
    if (next_token(text) > 0)
        return reread_expected(text, "the end of the line");
    text->at += *text->at == '\r' ? 2 : *text->at == '\n';
    return true;
}

bool reread_end_file(struct rereading *text)
{
    text->at += strspn(text->at, SPACE);
    return !*text->at || reread_expected(text, "the end of the file");
}

bool reread_expected(const struct rereading *text, const char *format, ...)
{
    SCOPED_BUFFER(start);
    va_list arguments;
    va_start(arguments, format);
    buffer_add_text(&start, "expected ");
    buffer_vformat(&start, format, arguments);
    va_end(arguments);
    if (!strstr(buffer_text(&start), ", found"))
        buffer_add_text(&start, text->strict ? " (strict), found" : ", found");
    size_t offset = (size_t)(text->at - text->start);
    PROMISE(text->result->error_offset == offset &&
                strncmp(text->result->text.data, buffer_text(&start), start.size) == 0,
            "wrong error\nthe solver, at byte %zu: %s\nthe reference, at byte %zu: %s",
            text->result->error_offset, text->result->text.data, offset, start.data);
    return false;
}
