#include "host/diagnostic.h"

#include "base/escape.h"
#include "base/memory.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>

#define CONTEXT_BEFORE 48 /* How much of a long line is shown before the caret. */
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

void diagnostic_set(struct diagnostic *diagnostic, const char *format, ...)
{
    *diagnostic = (struct diagnostic){0};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(diagnostic->message, sizeof diagnostic->message, format, arguments);
    va_end(arguments);
}

static bool ends_line(char byte)
{
    return byte == '\n' || byte == '\r';
}

static bool continues_character(char byte)
{
    return ((unsigned char)byte & 0xc0) == 0x80;
}

/* A whole UTF-8 sequence is one character, and so is any other byte, as in a Latin-1 file. */
static size_t character_size(const char *at, const char *end)
{
    unsigned char lead = (unsigned char)*at;
    size_t size = lead < 0xc2 || lead > 0xf4 ? 1 : lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
    for (size_t i = 1; i < size; i++)
        if (at + i == end || !continues_character(at[i]))
            return 1;
    return size;
}

/* Copies the part of the line around `at`, cutting between characters where there are any. */
static void cut_excerpt(struct diagnostic *diagnostic, const char *line, const char *at,
                        const char *end)
{
    const char *last = at;
    while (last < end && !ends_line(*last) && last - at <= DIAGNOSTIC_EXCERPT_SIZE)
        last++;

    const char *from = line, *to = last;
    if (last - line > DIAGNOSTIC_EXCERPT_SIZE && at - line > CONTEXT_BEFORE) {
        from = at - CONTEXT_BEFORE;
        for (int step = 0; step < 3 && continues_character(*from); step++)
            from++;
    }
    if (last - from > DIAGNOSTIC_EXCERPT_SIZE) {
        to = from + DIAGNOSTIC_EXCERPT_SIZE;
        for (int step = 0; step < 3 && continues_character(*to); step++)
            to--;
    }

    diagnostic->excerpt_size = (size_t)(to - from);
    diagnostic->caret = (size_t)(at - from);
    diagnostic->cut_before = from > line;
    diagnostic->cut_after = to < last;
    memcpy(diagnostic->excerpt, from, diagnostic->excerpt_size);
}

void diagnostic_locate(struct diagnostic *diagnostic, const char *data, size_t size, size_t offset)
{
    const char *end = data + size, *at = offset < size ? data + offset : end;
    const char *line = size >= 3 && memcmp(data, BYTE_ORDER_MARK, 3) == 0 ? data + 3 : data;
    if (at < line)
        at = line;
    if (at == end)
        while (at > line && ends_line(at[-1]))
            at--;
    else if (at > line && at[-1] == '\r' && *at == '\n')
        at--;

    diagnostic->line = 1;
    for (const char *byte = line; byte < at; byte++) {
        if (ends_line(*byte)) {
            diagnostic->line += *byte == '\r' || byte == data || byte[-1] != '\r';
            line = byte + 1;
        }
    }
    diagnostic->column = 1;
    const char *start = line; /* Of the character that holds `at`. */
    for (size_t step; start < at && start + (step = character_size(start, end)) <= at;
         start += step)
        diagnostic->column++;

    cut_excerpt(diagnostic, line, start, end);
}

static void print_excerpt(const struct diagnostic *diagnostic, struct buffer *to)
{
    /* A tab is shown as one space, so the caret lines up on any terminal. */
    char shown[DIAGNOSTIC_EXCERPT_SIZE];
    memcpy(shown, diagnostic->excerpt, sizeof shown);
    for (size_t i = 0; i < diagnostic->excerpt_size; i++)
        if (shown[i] == '\t')
            shown[i] = ' ';

    const char *lead = diagnostic->cut_before ? "    ..." : "    ";
    buffer_add_text(to, lead);
    size_t indent = strlen(lead) + escape_bytes(to, shown, diagnostic->caret);
    escape_bytes(to, shown + diagnostic->caret, diagnostic->excerpt_size - diagnostic->caret);
    buffer_format(to, "%s\n%*s^\n", diagnostic->cut_after ? "..." : "", (int)indent, "");
}

char *diagnostic_summary(const struct diagnostic *diagnostic)
{
    return diagnostic->line > 0
               ? memory_format("line %" PRIu64 ", column %" PRIu64 ": %s", diagnostic->line,
                               diagnostic->column, diagnostic->message)
               : memory_string(diagnostic->message);
}

void diagnostic_print(const struct diagnostic *diagnostic, const char *name, struct buffer *to)
{
    escape_text(to, name);
    if (diagnostic->line > 0)
        buffer_format(to, ":%" PRIu64 ":%" PRIu64, diagnostic->line, diagnostic->column);
    buffer_add_text(to, ": error: ");
    escape_text(to, diagnostic->message);
    buffer_add_text(to, "\n");
    if (diagnostic->line > 0 && diagnostic->excerpt_size > 0)
        print_excerpt(diagnostic, to);
}

void diagnostic_set_death(struct diagnostic *diagnostic, int status)
{
    int signal = WTERMSIG(status);
    if (!WIFSIGNALED(status))
        diagnostic_set(diagnostic, "crashed: the solver exited with status %d",
                       WEXITSTATUS(status));
    else if (!sigabbrev_np(signal))
        diagnostic_set(diagnostic, "crashed: signal %d", signal);
    else
        diagnostic_set(diagnostic, "crashed: %s (SIG%s)%s", sigdescr_np(signal),
                       sigabbrev_np(signal),
                       signal == SIGKILL ? ", perhaps because the machine ran out of memory" : "");
}
