#include "spoolctl/results.h"

#include "base/escape.h"
#include "base/io.h"
#include "base/log.h"
#include "cli/cli.h"
#include "spoolctl/backoff.h"

#include <string.h>
#include <unistd.h>

#define CHUNK_SIZE ((size_t)64 << 10)
#define RECHECK_QUEUE 1000000 /* µs */

struct waiter {
    struct client *client;
    const char *queue;
    struct progress *progress;
    size_t done, failed, count;
    uint64_t without_daemon; /* µs */
    bool on_terminal;        /* Standard output. */
};

/* Any member may have written the file, so it must not get to drive the reader's terminal. */
static void make_harmless(struct buffer *to, const char *data, size_t size)
{
    size_t start = 0;
    for (size_t at = 0; at < size; at++) {
        if (data[at] == '\n' || data[at] == '\t' || data[at] == '\\') {
            escape_bytes(to, data + start, at - start);
            buffer_add(to, data + at, 1);
            start = at + 1;
        }
    }
    escape_bytes(to, data + start, size - start);
}

/* Returns 0, or the negative errno of reading. */
static int copy_out(int file, FILE *stream, bool as_text)
{
    SCOPED_BUFFER(text);
    char chunk[CHUNK_SIZE], last = '\n';
    ssize_t got;
    for (off_t at = 0; (got = io_read_at(file, chunk, sizeof chunk, at)) > 0 && !ferror(stream);) {
        /* Whole lines where it can, so that no character is cut in two. */
        const char *end = as_text ? memrchr(chunk, '\n', (size_t)got) : NULL;
        size_t size = end ? (size_t)(end + 1 - chunk) : (size_t)got;
        text.size = 0;
        if (as_text)
            make_harmless(&text, chunk, size);
        fwrite(as_text ? text.data : chunk, 1, as_text ? text.size : size, stream);
        last = chunk[size - 1];
        at += (off_t)size;
    }
    if (as_text && last != '\n')
        fputc('\n', stream);
    fflush(stream);
    return got < 0 ? (int)got : 0;
}

static int print_outcome(struct waiter *waiter, const char *path,
                         const struct submission_news *news)
{
    if (news->failed || waiter->on_terminal)
        progress_clear(waiter->progress);
    if (news->failed)
        return copy_out(news->outcome, stderr, true);
    if (waiter->on_terminal && waiter->count > 1) {
        SCOPED_BUFFER(name);
        escape_text(&name, path);
        printf("==> %s <==\n", buffer_text(&name));
    }
    return copy_out(news->outcome, stdout, waiter->on_terminal);
}

/* Returns the exit status that this file calls for. */
static int tell(struct waiter *waiter, const char *path, int error, struct submission_news *news)
{
    if (!error && news->state == SUBMISSION_PUBLISHED) {
        error = print_outcome(waiter, path, news);
        io_close(&news->outcome);
        if (!error)
            return news->failed ? EXIT_JOB_FAILED : EXIT_OK;
    }
    progress_clear(waiter->progress);
    if (error)
        log_error("%s: cannot read its outcome: %s", path, strerror(-error));
    else if (news->state == SUBMISSION_LOST)
        log_error("%s: another program has removed or changed the submitted copy", path);
    else
        log_error("%s: %s, but another program has taken the %s from out/", path,
                  news->failed ? "the job failed" : "solved", news->failed ? "error" : "result");
    return !error && news->state == SUBMISSION_COLLECTED && news->failed ? EXIT_JOB_FAILED
                                                                         : EXIT_TROUBLE;
}

/* A daemon that is being restarted is waited for. */
static bool has_daemon_lately(struct waiter *waiter, uint64_t slept)
{
    if (client_has_daemon(waiter->client)) {
        waiter->without_daemon = 0;
        return true;
    }
    progress_clear(waiter->progress);
    if (waiter->without_daemon == 0)
        log_warning("no daemon is running on %s; waiting %d s for one", waiter->client->path,
                    BACKOFF_LIMIT / 1000);
    waiter->without_daemon += slept;
    if (waiter->without_daemon / 1000 < BACKOFF_LIMIT)
        return true;
    log_error("no daemon is running; what was submitted stays in the spool, and runs when one "
              "starts");
    return false;
}

static bool has_queue_still(struct waiter *waiter)
{
    client_refresh(waiter->client);
    if (client_is_queue(waiter->client, waiter->queue))
        return true;
    progress_clear(waiter->progress);
    log_error("the queue '%s' no longer exists; what was submitted stays in the spool",
              waiter->queue);
    return false;
}

/* Returns false, having said why, if more waiting is in vain. */
static bool wait_a_little(struct waiter *waiter, struct backoff *backoff)
{
    uint64_t slept = backoff_sleep(backoff);
    bool recheck = backoff->waited % RECHECK_QUEUE < slept;
    return has_daemon_lately(waiter, slept) && (!recheck || has_queue_still(waiter));
}

int results_print(struct client *client, const char *queue, struct submissions *submissions,
                  const struct submitted *files, size_t count, struct progress *progress)
{
    struct waiter waiter = {.client = client,
                            .queue = queue,
                            .progress = progress,
                            .count = count,
                            .on_terminal = isatty(STDOUT_FILENO)};
    struct backoff backoff = {0};
    int status = EXIT_OK;
    while (waiter.done < count && !ferror(stdout)) {
        if (!waiter.without_daemon)
            progress_show(progress, "finished", waiter.done, count, waiter.failed);
        struct submission_news news;
        int error = submissions_check(submissions, files[waiter.done].submission, &news);
        if (!error && news.state == SUBMISSION_PENDING) {
            if (!wait_a_little(&waiter, &backoff))
                return EXIT_TROUBLE;
            continue;
        }
        int own = tell(&waiter, files[waiter.done++].path, error, &news);
        waiter.failed += own == EXIT_JOB_FAILED;
        status = own > status ? own : status;
        backoff = (struct backoff){0};
    }
    return status;
}
