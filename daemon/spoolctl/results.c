#include "spoolctl/results.h"

#include "base/escape.h"
#include "base/io.h"
#include "base/log.h"
#include "cli/cli.h"
#include "spoolctl/backoff.h"
#include "spoolctl/reasons.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>
#include <uv.h>

#define CHUNK_SIZE ((size_t)64 << 10)
#define RECHECK 1000000   /* µs between two looks at the snapshot. */
#define REST_PER_SWEEP 10 /* As a multiple of the time that it took. */
#define MAX_LISTED 10     /* Of the files that are unfinished at the timeout. */

struct wait_state {
    const struct results *results;
    size_t first; /* Of the files that have not been dealt with. */
    size_t done, failed;
    int status;
    struct backoff backoff;
    uint64_t without_daemon; /* µs */
    uint64_t next_sweep;     /* ns */
    struct buffer last_reason;
    bool on_terminal; /* Standard output. */
};

/* Any member may have written the file, so it must not get to drive the reader's terminal. */
static void escape_controls(struct buffer *to, const char *data, size_t size)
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
            escape_controls(&text, chunk, size);
        fwrite(as_text ? text.data : chunk, 1, as_text ? text.size : size, stream);
        last = chunk[size - 1];
        at += (off_t)size;
    }
    if (as_text && last != '\n')
        fputc('\n', stream);
    fflush(stream);
    return got < 0 ? (int)got : 0;
}

static int print_outcome(struct wait_state *state, const char *path,
                         const struct submission_status *status)
{
    if (status->failed || state->on_terminal)
        progress_clear(state->results->progress);
    if (status->failed)
        return copy_out(status->outcome, stderr, true);
    if (state->on_terminal && state->results->count > 1) {
        SCOPED_BUFFER(name);
        escape_text(&name, path);
        printf("==> %s <==\n", buffer_text(&name));
    }
    return copy_out(status->outcome, stdout, state->on_terminal);
}

/* The daemon knew the file only by its name in the spool. That is unique, so wherever it stands it
 * means this file. */
static int save_error(struct outputs *outputs, const char *path,
                      const struct submission_status *status)
{
    SCOPED_BUFFER(text);
    char chunk[CHUNK_SIZE];
    ssize_t size = io_read_at(status->outcome, chunk, sizeof chunk - 1, 0);
    if (size < 0)
        return (int)size;
    chunk[size] = '\0';
    SCOPED_BUFFER(name);
    escape_text(&name, status->job->name);
    const char *rest = chunk;
    for (const char *found; (found = strstr(rest, buffer_text(&name))); rest = found + name.size) {
        buffer_add(&text, rest, (size_t)(found - rest));
        escape_text(&text, path);
    }
    buffer_add_text(&text, rest);
    outputs_put_error(outputs, path, &text);
    return 0;
}

static int save_outcome(struct outputs *outputs, const char *path,
                        const struct submission_status *status)
{
    struct stat file;
    if (status->failed)
        return save_error(outputs, path, status);
    if (fstat(status->outcome, &file) != 0)
        return -errno;
    outputs_put_result(outputs, path, status->outcome, NULL, (size_t)file.st_size);
    return 0;
}

/* Returns the exit status that this file calls for. */
static int report(struct wait_state *state, const char *path, int error,
                  struct submission_status *status)
{
    if (!error && status->state == SUBMISSION_PUBLISHED) {
        struct outputs *outputs = state->results->outputs;
        error = outputs ? save_outcome(outputs, path, status) : print_outcome(state, path, status);
        io_close(&status->outcome);
        if (!error)
            return status->failed ? EXIT_JOB_FAILED : EXIT_OK;
    }
    progress_clear(state->results->progress);
    if (error)
        log_error("%s: cannot read its outcome: %s", path, strerror(-error));
    else if (status->state == SUBMISSION_LOST)
        log_error("%s: the submitted copy has been removed or changed, by another program or by a "
                  "short 'keep'",
                  path);
    else
        log_error("%s: %s, but another program has taken the %s from out/", path,
                  status->failed ? "the job failed" : "solved",
                  status->failed ? "error" : "result");
    return !error && status->state == SUBMISSION_COLLECTED && status->failed ? EXIT_JOB_FAILED
                                                                             : EXIT_TROUBLE;
}

/* A daemon that is being restarted is waited for. */
static bool has_daemon_lately(struct wait_state *state, uint64_t slept)
{
    if (client_has_daemon(state->results->client)) {
        state->without_daemon = 0;
        return true;
    }
    progress_clear(state->results->progress);
    if (state->without_daemon == 0)
        log_warning("no daemon is running on %s; waiting %d s for one",
                    state->results->client->path, BACKOFF_LIMIT / 1000);
    state->without_daemon += slept;
    if (state->without_daemon / 1000 < BACKOFF_LIMIT)
        return true;
    log_error("no daemon is running; what was submitted stays in the spool, and runs when one "
              "starts");
    return false;
}

static bool has_queue_still(struct wait_state *state)
{
    client_refresh(state->results->client);
    if (client_is_queue(state->results->client, state->results->queue))
        return true;
    progress_clear(state->results->progress);
    log_error("the queue '%s' no longer exists; what was submitted stays in the spool",
              state->results->queue);
    return false;
}

/* Deals with a file if its job is over. If not, returns that job. */
static const struct label *collect(struct wait_state *state, struct submitted *file)
{
    if (!file->submission || ferror(stdout))
        return NULL;
    struct submission_status status;
    int error = submissions_check(state->results->submissions, file->submission, &status);
    if (!error && status.state == SUBMISSION_PENDING)
        return status.job;
    int exit_status = report(state, file->path, error, &status);
    file->submission = NULL;
    state->done++;
    state->failed += exit_status == EXIT_JOB_FAILED;
    state->status = exit_status > state->status ? exit_status : state->status;
    return NULL;
}

/* So that one slow job does not hold back the outcomes of those after it. */
static void sweep(struct wait_state *state)
{
    uint64_t began = uv_hrtime();
    for (size_t i = state->first + 1; i < state->results->count; i++)
        collect(state, &state->results->files[i]);
    state->next_sweep = began + (1 + REST_PER_SWEEP) * (uv_hrtime() - began);
}

/* Only when the reason is another than the last, since a backlog has one for all its files. */
static void explain(struct wait_state *state, const struct label *job)
{
    SCOPED_BUFFER(text);
    const struct results *results = state->results;
    if (reasons_describe_job(&text, results->client, job) == REASON_CLAIMED ||
        strcmp(buffer_text(&text), buffer_text(&state->last_reason)) == 0)
        return;
    progress_clear(results->progress);
    log_notice("%s: waiting: %s", results->files[state->first].path, buffer_text(&text));
    state->last_reason.size = 0;
    buffer_add_text(&state->last_reason, buffer_text(&text));
}

/* Returns false if more waiting is in vain. */
static bool wait_a_little(struct wait_state *state, const struct label *job)
{
    if (results_are_overdue(state->results))
        return false;
    uint64_t slept = backoff_sleep(&state->backoff);
    if (!has_daemon_lately(state, slept))
        return false;
    if (state->backoff.waited % RECHECK >= slept)
        return true;
    if (!has_queue_still(state))
        return false;
    if (state->backoff.waited >= RESULTS_EXPLAIN_AFTER && !state->without_daemon)
        explain(state, job);
    if (state->results->outputs && uv_hrtime() >= state->next_sweep)
        sweep(state);
    return true;
}

/* Takes what is finished, and at the timeout says why the rest is not. */
static void give_up(struct wait_state *state)
{
    const struct results *results = state->results;
    bool overdue = results_are_overdue(results);
    size_t left = 0;
    client_refresh(results->client);
    for (size_t i = state->first; i < results->count; i++) {
        const struct label *job = collect(state, &results->files[i]);
        if (job && left++ < MAX_LISTED && overdue) {
            SCOPED_BUFFER(text);
            reasons_describe_job(&text, results->client, job);
            progress_clear(results->progress);
            log_error("%s: not finished: %s", results->files[i].path, buffer_text(&text));
        }
    }
    if (left > 0 && overdue)
        log_error("timed out; %zu of %zu jobs are not finished, and stay in the spool", left,
                  results->count);
    if (left > 0)
        state->status = EXIT_TROUBLE;
}

bool results_are_overdue(const struct results *results)
{
    return uv_hrtime() >= results->deadline;
}

int results_wait(struct results *results)
{
    struct wait_state state = {.results = results, .on_terminal = isatty(STDOUT_FILENO)};
    while (state.first < results->count) {
        if (!state.without_daemon)
            progress_show(results->progress, "finished", state.done, results->count, state.failed);
        const struct label *job = collect(&state, &results->files[state.first]);
        if (!job) {
            state.first++;
            state.backoff = (struct backoff){0};
        } else if (!wait_a_little(&state, job)) {
            give_up(&state);
            break;
        }
    }
    progress_clear(results->progress);
    buffer_free(&state.last_reason);
    return state.status;
}
