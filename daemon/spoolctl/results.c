#include "spoolctl/results.h"

#include "base/escape.h"
#include "base/io.h"
#include "base/log.h"
#include "cli/cli.h"
#include "spoolctl/patience.h"

#include <string.h>
#include <unistd.h>

#define CHUNK_SIZE ((size_t)64 << 10)
#define RECHECK_QUEUE 1000000 /* µs */

struct vigil {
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

static int print_outcome(struct vigil *vigil, const char *path, const struct ticket_news *news)
{
    if (news->failed || vigil->on_terminal)
        progress_clear(vigil->progress);
    if (news->failed)
        return copy_out(news->outcome, stderr, true);
    if (vigil->on_terminal && vigil->count > 1) {
        SCOPED_BUFFER(name);
        escape_text(&name, path);
        printf("==> %s <==\n", buffer_text(&name));
    }
    return copy_out(news->outcome, stdout, vigil->on_terminal);
}

/* Returns the exit status that this file calls for. */
static int tell(struct vigil *vigil, const char *path, int error, struct ticket_news *news)
{
    if (!error && news->state == TICKET_PUBLISHED) {
        error = print_outcome(vigil, path, news);
        io_close(&news->outcome);
        if (!error)
            return news->failed ? EXIT_JOB_FAILED : EXIT_OK;
    }
    progress_clear(vigil->progress);
    if (error)
        log_error("%s: cannot read its outcome: %s", path, strerror(-error));
    else if (news->state == TICKET_LOST)
        log_error("%s: another program has removed or changed the submitted copy", path);
    else
        log_error("%s: %s, but another program has taken the %s from out/", path,
                  news->failed ? "the job failed" : "solved", news->failed ? "error" : "result");
    return !error && news->state == TICKET_COLLECTED && news->failed ? EXIT_JOB_FAILED
                                                                     : EXIT_TROUBLE;
}

/* A daemon that is being restarted is waited for. */
static bool has_daemon_lately(struct vigil *vigil, uint64_t slept)
{
    if (client_has_daemon(vigil->client)) {
        vigil->without_daemon = 0;
        return true;
    }
    progress_clear(vigil->progress);
    if (vigil->without_daemon == 0)
        log_warning("no daemon is running on %s; waiting %d s for one", vigil->client->path,
                    PATIENCE_LIMIT / 1000);
    vigil->without_daemon += slept;
    if (vigil->without_daemon / 1000 < PATIENCE_LIMIT)
        return true;
    log_error("no daemon is running; what was submitted stays in the spool, and runs when one "
              "starts");
    return false;
}

static bool has_queue_still(struct vigil *vigil)
{
    client_refresh(vigil->client);
    if (client_is_queue(vigil->client, vigil->queue))
        return true;
    progress_clear(vigil->progress);
    log_error("the queue '%s' no longer exists; what was submitted stays in the spool",
              vigil->queue);
    return false;
}

/* Returns false, having said why, if more waiting is in vain. */
static bool wait_a_little(struct vigil *vigil, struct patience *patience)
{
    uint64_t slept = patience_sleep(patience);
    bool recheck = patience->waited % RECHECK_QUEUE < slept;
    return has_daemon_lately(vigil, slept) && (!recheck || has_queue_still(vigil));
}

int results_print(struct client *client, const char *queue, struct tickets *tickets,
                  const struct submitted *files, size_t count, struct progress *progress)
{
    struct vigil vigil = {.client = client,
                          .queue = queue,
                          .progress = progress,
                          .count = count,
                          .on_terminal = isatty(STDOUT_FILENO)};
    struct patience patience = {0};
    int status = EXIT_OK;
    while (vigil.done < count && !ferror(stdout)) {
        if (!vigil.without_daemon)
            progress_show(progress, "finished", vigil.done, count, vigil.failed);
        struct ticket_news news;
        int error = tickets_check(tickets, files[vigil.done].ticket, &news);
        if (!error && news.state == TICKET_PENDING) {
            if (!wait_a_little(&vigil, &patience))
                return EXIT_TROUBLE;
            continue;
        }
        int own = tell(&vigil, files[vigil.done++].path, error, &news);
        vigil.failed += own == EXIT_JOB_FAILED;
        status = own > status ? own : status;
        patience = (struct patience){0};
    }
    return status;
}
