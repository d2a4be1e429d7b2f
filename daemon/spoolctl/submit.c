/* spoolctl submit: copies files into in/, a batch at a time, so that many share one sync. */
#include "base/io.h"
#include "base/log.h"
#include "base/memory.h"
#include "base/quantity.h"
#include "cli/cli.h"
#include "spool/drop.h"
#include "spoolctl/backoff.h"
#include "spoolctl/commands.h"
#include "spoolctl/interrupt.h"
#include "spoolctl/reasons.h"
#include "spoolctl/results.h"
#include "spoolctl/user_path.h"
#include "spoolctl/writers.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <uv.h>

#define BATCH 512
#define KEPT_OF_PATH 160 /* Its last bytes, in the name of a tree's file. */

struct submitter {
    struct client client;
    int64_t max_input; /* The queue's, or 0 if no daemon has told it. */
    struct cli_list paths;
    uint32_t tag; /* Of this run, in the names of a tree's files. */
    struct backoff backoff;
    struct results results; /* Its count is of the files that are in in/. It has submissions only
                               with --wait. */
};

struct copy {
    bool made;
    struct stamp stamp;
};

static void refuse(struct submitter *submitter, const char *path, const char *why)
{
    progress_clear(submitter->results.progress);
    log_error("%s: not submitted: %s", path, why);
}

/* For a fault of the file's own, which in a tree is its outcome. */
static void reject(struct submitter *submitter, const char *path, const char *why)
{
    if (submitter->results.outputs)
        outputs_refuse(submitter->results.outputs, path, why);
    else
        refuse(submitter, path, why);
}

/* A tree's files get names that no other job has, so that they need not wait for each other:
 * "ann/week 1/a.txt" becomes "tree-5f0c91d2-17,ann,week 1,a.txt". Any extension stays as it is. */
static struct file_name name_in_spool(const struct submitter *submitter, size_t index)
{
    struct file_name name;
    const char *path = submitter->paths.items[index];
    if (!submitter->results.outputs) {
        snprintf(name.text, sizeof name.text, "%s", basename(path));
        return name;
    }
    path += submitter->results.outputs->tree.prefix;
    for (size_t size = strlen(path); size > KEPT_OF_PATH || (*path & 0xc0) == 0x80; size--)
        path++;
    int start = snprintf(name.text, sizeof name.text, "tree-%08x-%zu,", submitter->tag, index + 1);
    snprintf(name.text + start, sizeof name.text - (size_t)start, "%s", path);
    for (char *slash = name.text; (slash = strchr(slash, '/'));)
        *slash = ',';
    return name;
}

/* Returns a descriptor, or -1. */
static int open_source(const struct submitter *submitter, const char *path, struct problem *problem)
{
    if (submitter->results.outputs)
        return outputs_begin(submitter->results.outputs, path, problem);
    int source = user_path_open(submitter->client.spool, path);
    if (source < 0)
        problem_set(problem, "%s", user_path_explain(source));
    return source < 0 ? -1 : source;
}

static bool check_source(const struct submitter *submitter, size_t index, int source,
                         struct stat *status, struct problem *problem)
{
    if (fstat(source, status) != 0)
        return problem_set(problem, "%s", strerror(errno));
    if (!S_ISREG(status->st_mode))
        return problem_set(problem, S_ISDIR(status->st_mode)
                                        ? "it is a folder; name the files in it, or use --output"
                                        : "it is not a regular file; save it to one first");
    if (submitter->max_input > 0 && status->st_size > submitter->max_input)
        return problem_set(problem,
                           "input too large: the limit is %s; the setting 'max_input' allows more",
                           quantity_show(QUANTITY_SIZE, submitter->max_input).text);
    if (writers_ask(source) == WRITERS_SOME)
        return problem_set(problem,
                           "a program has it open for writing; submit it when that is done");
    return client_check_name(&submitter->client, submitter->results.queue,
                             name_in_spool(submitter, index).text, problem);
}

/* Where no lease tells of writers, only time can. Returns 0 once the file has been unchanged for
 * long enough, and -EBUSY if it changes. */
static int wait_for_writers(struct submitter *submitter, const char *path, int source,
                            const struct stat *status)
{
    unsigned seconds = writers_ask(source) == WRITERS_UNKNOWN ? writers_pause_left(status) : 0;
    if (seconds > 0 && !results_are_overdue(&submitter->results)) {
        progress_clear(submitter->results.progress);
        log_notice("%s: waiting %u s to see that nobody still writes it, since it is new and "
                   "another user's or on a network mount",
                   path, seconds);
    }
    for (struct backoff backoff = {0}; backoff.waited / 1000000 < seconds;
         backoff_sleep(&backoff)) {
        if (interrupt_pending() || results_are_overdue(&submitter->results))
            return -ETIME;
        if (writers_seen(source, status))
            return -EBUSY;
    }
    return 0;
}

/* Reports its own failure. */
static bool copy_file(struct submitter *submitter, struct drop *drop, size_t index,
                      struct stamp *stamp)
{
    const char *path = submitter->paths.items[index];
    struct stat status = {0};
    struct problem problem;
    SCOPED_FD source = open_source(submitter, path, &problem);
    if (source < 0 || !check_source(submitter, index, source, &status, &problem)) {
        reject(submitter, path, problem.text);
        return false;
    }
    int error = wait_for_writers(submitter, path, source, &status);
    if (!error)
        error = drop_copy(drop, index % BATCH, source, stamp);
    if (!error && writers_seen(source, &status))
        error = -EBUSY;
    if (!error || interrupt_pending())
        return !error;
    problem_set(&problem, "cannot copy it: %s", strerror(-error));
    if (error == -EBUSY)
        reject(submitter, path, "a program is still writing it; submit it when that is done");
    else
        refuse(submitter, path, error == -ETIME ? "timed out" : problem.text);
    return false;
}

static void explain_namesake(struct submitter *submitter, const char *path, const char *name)
{
    SCOPED_BUFFER(reason);
    struct label earlier = names_label(0, submitter->results.queue, name);
    client_refresh(&submitter->client);
    reasons_describe_job(&reason, &submitter->client, &earlier);
    progress_clear(submitter->results.progress);
    log_notice("%s: waiting for an earlier file of that name to leave in/: %s", path,
               buffer_text(&reason));
}

/* A file of the same name is given time to leave: with --wait, as long as a daemon runs. */
static int place(struct submitter *submitter, struct drop *drop, size_t index, struct stamp stamp)
{
    struct results *results = &submitter->results;
    struct backoff *backoff = &submitter->backoff;
    struct file_name name = name_in_spool(submitter, index);
    const char *path = submitter->paths.items[index];
    int error;
    while ((error = drop_place(drop, index % BATCH, name.text)) == -EEXIST &&
           !(results->submissions ? results_are_overdue(results) : backoff_is_spent(backoff)) &&
           !interrupt_pending() && client_has_daemon(&submitter->client)) {
        uint64_t slept = backoff_sleep(backoff);
        if (backoff->waited >= RESULTS_EXPLAIN_AFTER &&
            backoff->waited - slept < RESULTS_EXPLAIN_AFTER)
            explain_namesake(submitter, path, name.text);
    }
    if (error)
        return error;
    *backoff = (struct backoff){0};
    results->files[results->count++] = (struct submitted){
        path,
        results->submissions ? submissions_add(results->submissions, name.text, stamp) : NULL};
    return 0;
}

/* Returns 0, or the negative errno of the queue's folder. */
static int submit_batch(struct submitter *submitter, size_t first, size_t count)
{
    struct drop *drop;
    int error = drop_open(&drop, submitter->client.spool, submitter->results.queue, count,
                          interrupt_pending);
    if (error)
        return error;

    struct copy copies[BATCH] = {0};
    for (size_t i = 0; i < count && !interrupt_pending(); i++) {
        progress_show(submitter->results.progress, "copied", first + i, submitter->paths.count, 0);
        copies[i].made = copy_file(submitter, drop, first + i, &copies[i].stamp);
    }
    int sync_error = interrupt_pending() ? 0 : drop_sync_copies(drop);
    for (size_t i = 0; i < count && !interrupt_pending(); i++) {
        if (!copies[i].made)
            continue;
        error = sync_error ? sync_error : place(submitter, drop, first + i, copies[i].stamp);
        if (error)
            refuse(submitter, submitter->paths.items[first + i], client_explain(error));
    }
    return drop_close(drop);
}

/* Returns whether the spool took, durably, all that it was given. */
static bool submit_all(struct submitter *submitter)
{
    const struct results *results = &submitter->results;
    size_t total = submitter->paths.count;
    sigset_t signals = interrupt_hold();
    int error = 0;
    for (size_t first = 0; first < total && !error && !interrupt_pending(); first += BATCH) {
        if (first > 0 && results->submissions)
            (void)!submissions_poll(results->submissions); /* If it fails, so will the wait. */
        error = submit_batch(submitter, first, total - first < BATCH ? total - first : BATCH);
    }

    progress_clear(results->progress);
    if (error)
        log_error("cannot write to %s/in/%s: %s; %zu of %zu files were submitted",
                  submitter->client.path, results->queue, strerror(-error), results->count, total);
    else if (interrupt_pending())
        log_error("interrupted; %zu of %zu files were submitted", results->count, total);
    interrupt_release(&signals);
    return !error;
}

static struct submissions *follow_chain(const struct client *client, const char *queue)
{
    struct submissions *submissions = submissions_new(client->spool);
    submissions_add_queue(submissions, queue);
    struct workflow workflow = client_workflow(client, queue);
    while (workflow.next[0] && submissions_add_queue(submissions, workflow.next))
        workflow = client_workflow(client, workflow.next);
    return submissions;
}

static int submit_paths(struct submitter *submitter, bool wait)
{
    struct results *results = &submitter->results;
    size_t total = submitter->paths.count;
    results->files = memory_resize(NULL, total + 1, sizeof(struct submitted));
    if (wait)
        results->submissions = follow_chain(&submitter->client, results->queue);
    bool all = submit_all(submitter) && results->count == total;
    int status = EXIT_OK;
    if (wait) {
        status = results_wait(results);
        submissions_free(results->submissions);
    } else if (results->count > 0 && !client_has_daemon(&submitter->client)) {
        log_warning("no daemon is running on %s; what was submitted runs when one starts",
                    submitter->client.path);
    }
    free(results->files);
    return all ? status : EXIT_TROUBLE;
}

/* What counts here is only which files have got which outcome. */
static int submit_tree(struct submitter *submitter, struct outputs *outputs, const char *output)
{
    const struct client *client = &submitter->client;
    struct tree_filter filter = {client->ignore, client_workflow(client, submitter->results.queue)};
    if (!outputs_open(outputs, client->spool, output, submitter->paths.items[0], filter))
        return EXIT_TROUBLE;
    submitter->paths = outputs->tree.paths;
    submitter->tag = arc4random();
    submitter->results.outputs = outputs;
    submitter->results.progress = &outputs->progress;
    submit_paths(submitter, true);
    return outputs_close(outputs);
}

int command_submit(int argc, char **argv)
{
    const char *spool = NULL, *queue = "", *output = NULL, *timeout = NULL;
    bool wait = false;
    const struct cli_flag flags[] = {
        CLIENT_SPOOL_FLAG(&spool),
        {.name = "queue",
         .argument = "NAME",
         .help = "use this queue, whatever the files hold",
         .value = &queue},
        {.name = "wait", .help = "wait, and print each file's result", .given = &wait},
        {.name = "timeout",
         .argument = "TIME",
         .help = "wait no longer than this, such as 30s or 5m",
         .value = &timeout},
        OUTPUTS_FLAG(&output),
        {0},
    };
    const struct cli_command command = {
        "spoolctl submit",
        "[--spool DIR] [--queue NAME] [--wait [--timeout TIME]] FILE... | --output DIR FOLDER",
        "Copies files into the spool, whole and durably. A waiting file is never replaced.", flags,
        SIZE_MAX};
    struct submitter submitter = {.paths = cli_parse(&command, argc, argv)};
    if (output && submitter.paths.count != 1)
        cli_misuse(command.name, "--output takes one folder");
    if (submitter.paths.count == 0)
        cli_misuse(command.name, "a file is missing");
    if (timeout && !wait && !output)
        cli_misuse(command.name, "--timeout goes with --wait");

    struct client *client = &submitter.client;
    struct progress progress = progress_start(submitter.paths.count);
    submitter.results = (struct results){.client = client,
                                         .queue = queue,
                                         .progress = &progress,
                                         .deadline = client_deadline(command.name, timeout)};
    if (!client_open(client, spool))
        return EXIT_TROUBLE;
    submitter.max_input = value_get_count(client_queue(client, queue), "max_input");
    struct outputs outputs;
    int status = !client_is_queue(client, queue) ? client_refuse_queue(client, queue)
                 : output                        ? submit_tree(&submitter, &outputs, output)
                                                 : submit_paths(&submitter, wait);
    client_close(client);
    return status;
}
