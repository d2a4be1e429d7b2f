#include "pool/capture.h"

#include "base/escape.h"
#include "wire/message.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#define PIPE_SIZE 65536
#define TAIL_SIZE ((size_t)16 << 10)
#define MOST_SHOWN ((size_t)1 << 20)
#define LAST_LINE_SIZE 300

#ifdef SPOOLD_SANITIZE
#define SANITIZED true
#else
#define SANITIZED false
#endif

static void show_lines(struct buffer *unshown)
{
    SCOPED_BUFFER(shown);
    char *start = buffer_text(unshown), *end = start + unshown->size;
    for (char *line_end; (line_end = memchr(start, '\n', (size_t)(end - start)));
         start = line_end + 1) {
        escape_bytes(&shown, start, (size_t)(line_end - start));
        buffer_add_text(&shown, "\n");
    }
    fputs(buffer_text(&shown), stderr);
    buffer_drop_front(unshown, (size_t)(start - unshown->data));
}

static void echo(struct capture *capture, const char *text, size_t size)
{
    buffer_add(&capture->unshown, text, size);
    if (capture->size > MOST_SHOWN)
        buffer_add_text(&capture->unshown, "\n(the rest of what the solver prints is left out)\n");
    show_lines(&capture->unshown);
}

bool capture_read(struct capture *capture, int pipe)
{
    char text[PIPE_SIZE];
    ssize_t count = read(pipe, text, sizeof text);
    if (count <= 0)
        return count < 0 && errno == EAGAIN;
    struct buffer *tail = &capture->tail;
    if (tail->size > 2 * TAIL_SIZE)
        buffer_drop_front(tail, tail->size - TAIL_SIZE);
    buffer_add(tail, text, (size_t)count);
    bool shown = capture->echo && capture->size <= MOST_SHOWN;
    capture->size += (size_t)count;
    if (shown)
        echo(capture, text, (size_t)count);
    return true;
}

void capture_echo(struct capture *capture)
{
    if (!capture->echo)
        echo(capture, capture->tail.data, capture->tail.size);
    capture->echo = true;
}

/* In a sanitized build, a worker's report must reach whoever runs the tests. */
static void pass_on_sanitizer_report(const char *text, size_t size)
{
    if (SANITIZED &&
        (memmem(text, size, "Sanitizer", 9) || memmem(text, size, "runtime error:", 14)))
        fwrite(text, 1, size, stderr);
}

/* Takes the supervisor's report off the end: see MESSAGE_EXIT_BASE. */
static void take_report(struct capture *capture, struct death *death)
{
    struct buffer *tail = &capture->tail;
    char *text = buffer_text(tail), *stack = memrchr(text, '\0', tail->size);
    char *cause = stack ? memrchr(text, '\0', (size_t)(stack - text)) : NULL;
    int64_t verdict = death->status - MESSAGE_EXIT_BASE;
    if (!cause || verdict <= VERDICT_SOLVED || verdict > VERDICT_POSTPONED)
        return;
    death->verdict = (enum verdict)verdict;
    death->cause = cause + 1;
    death->stack = stack + 1;
    capture->unshown.size -= MIN(capture->unshown.size, tail->size - (size_t)(cause - text));
    tail->size = (size_t)(cause - text);
}

static const char *last_line(struct buffer *tail)
{
    char *text = buffer_text(tail), *end = text + tail->size;
    while (end > text && end[-1] == '\n')
        end--;
    char *previous = memrchr(text, '\n', (size_t)(end - text));
    char *line = previous ? previous + 1 : text;
    *(end - line > LAST_LINE_SIZE ? line + LAST_LINE_SIZE : end) = '\0';
    return line;
}

void capture_finish(struct capture *capture, struct death *death)
{
    pass_on_sanitizer_report(buffer_text(&capture->tail), capture->tail.size);
    death->verdict = VERDICT_CRASHED;
    death->stack = "";
    take_report(capture, death);
    death->last_line = last_line(&capture->tail);
    if (capture->unshown.size > 0) {
        buffer_add_text(&capture->unshown, "\n");
        show_lines(&capture->unshown);
    }
}

void capture_free(struct capture *capture)
{
    buffer_free(&capture->tail);
    buffer_free(&capture->unshown);
}
