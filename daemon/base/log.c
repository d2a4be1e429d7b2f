#include "base/log.h"

#include "base/escape.h"
#include "base/io.h"

#include <errno.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <syslog.h>
#include <time.h>
#include <unistd.h>

/* Set once at start, then only read. */
static enum { TO_USER, TO_FILE, TO_JOURNAL } audience;

void log_as_daemon(void)
{
    /* The variable is inherited, so it counts only if it names this very stream. */
    const char *journal = getenv("JOURNAL_STREAM");
    struct stat stream;
    char identity[48] = "";
    if (fstat(STDERR_FILENO, &stream) == 0)
        snprintf(identity, sizeof identity, "%ju:%ju", (uintmax_t)stream.st_dev,
                 (uintmax_t)stream.st_ino);
    audience = journal && strcmp(journal, identity) == 0 ? TO_JOURNAL : TO_FILE;
}

static void add_prefix(struct buffer *line, int priority)
{
    enum { TIME_SIZE = 32 };
    if (audience == TO_JOURNAL) {
        buffer_format(line, "<%d>", priority);
    } else if (audience == TO_FILE) {
        time_t now = time(NULL);
        char *room = buffer_room(line, TIME_SIZE);
        line->size += strftime(room, TIME_SIZE, "%FT%TZ ", gmtime_r(&now, &(struct tm){0}));
    } else {
        buffer_format(line, "%s: ", program_invocation_short_name);
    }
    if (priority <= LOG_WARNING)
        buffer_add_text(line, priority == LOG_ERR ? "error: " : "warning: ");
}

__attribute__((format(printf, 2, 0))) static void log_line(int priority, const char *format,
                                                           va_list arguments)
{
    SCOPED_BUFFER(raw);
    SCOPED_BUFFER(line);
    buffer_vformat(&raw, format, arguments);
    add_prefix(&line, priority);
    escape_bytes(&line, raw.data, raw.size);
    buffer_add_text(&line, "\n");

    int error = io_write(STDERR_FILENO, line.data, line.size);
    (void)error; /* There is nowhere left to report it, and no reason to stop work. */
}

#define DEFINE_LOG(name, priority)             \
    void name(const char *format, ...)         \
    {                                          \
        va_list arguments;                     \
        va_start(arguments, format);           \
        log_line(priority, format, arguments); \
        va_end(arguments);                     \
    }

DEFINE_LOG(log_error, LOG_ERR)
DEFINE_LOG(log_warning, LOG_WARNING)
DEFINE_LOG(log_notice, LOG_NOTICE)
DEFINE_LOG(log_info, LOG_INFO)
