#include "base/log.h"

#include "base/escape.h"
#include "base/quantity.h"

#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <syslog.h>
#include <time.h>
#include <unistd.h>

#define MAX_BACKLOG ((size_t)1 << 20) /* Bytes, beside those that the writer has taken. */
#define FLUSH_TIMEOUT 500000000L      /* ns */

/* Set once at start, then only read. */
static enum { TO_USER, TO_FILE, TO_JOURNAL } destination;
static bool has_writer;

/* Lines on their way to the writer thread. */
static struct {
    pthread_mutex_t lock;
    pthread_cond_t filled, drained;
    struct buffer lines;
    size_t dropped; /* After those. */
    bool busy;      /* Some line is not yet written. */
    _Atomic uint64_t writes;
} backlog = {.lock = PTHREAD_MUTEX_INITIALIZER,
             .filled = PTHREAD_COND_INITIALIZER,
             .drained = PTHREAD_COND_INITIALIZER};

static void add_prefix(struct buffer *line, int priority)
{
    if (destination == TO_JOURNAL) {
        buffer_format(line, "<%d>", priority);
    } else if (destination == TO_FILE) {
        buffer_format(line, "%s ", quantity_show_time(time(NULL)).text);
    } else {
        buffer_format(line, "%s: ", program_invocation_short_name);
    }
    if (priority <= LOG_WARNING)
        buffer_add_text(line, priority == LOG_ERR ? "error: " : "warning: ");
}

/* In whole lines that a pipe takes in one piece, since other programs may share it. A failure has
 * nowhere to be reported, and is no reason to stop work. */
static void write_lines(const struct buffer *lines)
{
    for (size_t done = 0; done < lines->size; backlog.writes++) {
        const char *start = lines->data + done;
        size_t size = lines->size - done;
        const char *end = size > PIPE_BUF ? memrchr(start, '\n', PIPE_BUF) : NULL;
        ssize_t count = write(STDERR_FILENO, start, end ? (size_t)(end + 1 - start) : size);
        if (count >= 0)
            done += (size_t)count;
        else if (errno == EAGAIN)
            poll(&(struct pollfd){.fd = STDERR_FILENO, .events = POLLOUT}, 1, -1);
        else if (errno != EINTR)
            return;
    }
}

static _Noreturn void *run_writer(void *unused)
{
    (void)unused;
    for (;;) {
        pthread_mutex_lock(&backlog.lock);
        while (backlog.lines.size == 0) {
            backlog.busy = false;
            pthread_cond_signal(&backlog.drained);
            pthread_cond_wait(&backlog.filled, &backlog.lock);
        }
        struct buffer lines = backlog.lines;
        size_t dropped = backlog.dropped;
        backlog.lines = (struct buffer){0};
        backlog.dropped = 0;
        pthread_mutex_unlock(&backlog.lock);

        if (dropped > 0) {
            add_prefix(&lines, LOG_WARNING);
            buffer_format(&lines, "%zu lines were dropped here, since the log was not being read\n",
                          dropped);
        }
        write_lines(&lines);
        buffer_free(&lines);
    }
}

static void hand_to_writer(const struct buffer *line)
{
    pthread_mutex_lock(&backlog.lock);
    if (backlog.lines.size < MAX_BACKLOG)
        buffer_add(&backlog.lines, line->data, line->size);
    else
        backlog.dropped++;
    backlog.busy = true;
    pthread_mutex_unlock(&backlog.lock);
    pthread_cond_signal(&backlog.filled);
}

int log_as_daemon(void)
{
    /* The variable is inherited, so it counts only if it names this very stream. */
    const char *journal = getenv("JOURNAL_STREAM");
    struct stat stream = {0};
    char identity[48] = "";
    if (fstat(STDERR_FILENO, &stream) == 0)
        snprintf(identity, sizeof identity, "%ju:%ju", (uintmax_t)stream.st_dev,
                 (uintmax_t)stream.st_ino);
    destination = journal && strcmp(journal, identity) == 0 ? TO_JOURNAL : TO_FILE;

    /* A file waits for no reader, and a thread would count against `ulimit -u`. */
    if (!S_ISFIFO(stream.st_mode) && !S_ISSOCK(stream.st_mode) && !isatty(STDERR_FILENO))
        return 0;
    pthread_t writer;
    int error = pthread_create(&writer, NULL, run_writer, NULL);
    has_writer = error == 0;
    return has_writer ? -pthread_detach(writer) : -error;
}

bool log_flush(void)
{
    struct timespec deadline;
    clock_gettime(CLOCK_MONOTONIC, &deadline);
    deadline.tv_nsec += FLUSH_TIMEOUT;
    deadline.tv_sec += deadline.tv_nsec / 1000000000;
    deadline.tv_nsec %= 1000000000;

    uint64_t writes = backlog.writes;
    pthread_mutex_lock(&backlog.lock);
    while (backlog.busy &&
           pthread_cond_clockwait(&backlog.drained, &backlog.lock, CLOCK_MONOTONIC, &deadline) == 0)
        continue;
    bool left = backlog.busy;
    pthread_mutex_unlock(&backlog.lock);
    return left && backlog.writes != writes;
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
    if (has_writer)
        hand_to_writer(&line);
    else
        write_lines(&line);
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
