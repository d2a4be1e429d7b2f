/* spoolctl submit: copies files into in/, a batch at a time, so that many share one sync. */
#include "base/io.h"
#include "base/log.h"
#include "base/memory.h"
#include "base/quantity.h"
#include "cli/cli.h"
#include "spool/browse.h"
#include "spoolctl/backoff.h"
#include "spoolctl/commands.h"
#include "spoolctl/interrupt.h"
#include "spoolctl/results.h"
#include "spoolctl/writers.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#define BATCH 512
#define TELL_AFTER 2000000 /* µs of waiting for a name. */

struct submitter {
    struct client client;
    const char *queue;
    int64_t max_input; /* The queue's, or 0 if no daemon has told it. */
    struct cli_list paths;
    struct progress progress;
    struct backoff backoff;

    struct submissions *submissions; /* With --wait. */
    struct submitted *files;
    size_t count; /* Of the files that are in in/. */
};

struct copy {
    bool made;
    struct identity identity;
};

static void refuse(struct submitter *submitter, const char *path, const char *why)
{
    progress_clear(&submitter->progress);
    log_error("%s: not submitted: %s", path, why);
}

static bool check_source(const struct submitter *submitter, const char *path, int source,
                         struct stat *status, struct problem *problem)
{
    if (source == -ELOOP)
        return problem_set(problem, "a link in the spool, or a loop of links, is not followed");
    if (source < 0 || fstat(source, status) != 0)
        return problem_set(problem, "%s", strerror(source < 0 ? -source : errno));
    if (!S_ISREG(status->st_mode))
        return problem_set(problem, S_ISDIR(status->st_mode)
                                        ? "it is a folder; name the files in it"
                                        : "it is not a regular file; save it to one first");
    if (submitter->max_input > 0 && status->st_size > submitter->max_input)
        return problem_set(problem,
                           "input too large: the limit is %s; the setting 'max_input' allows more",
                           quantity_show(QUANTITY_SIZE, submitter->max_input).text);
    return client_check_name(&submitter->client, basename(path), problem);
}

/* Where no lease tells of writers, only time can. Returns false if the file changes meanwhile. */
static bool stays_unchanged(struct submitter *submitter, const char *path, int source,
                            const struct stat *status)
{
    unsigned seconds = writers_pause_left(status);
    if (seconds > 0) {
        progress_clear(&submitter->progress);
        log_notice("%s: waiting %u s to see that nobody still writes it, since it is new and "
                   "another user's or on a network mount",
                   path, seconds);
    }
    for (struct backoff backoff = {0}; backoff.waited / 1000000 < seconds; backoff_sleep(&backoff))
        if (interrupt_pending() || writers_seen(source, status))
            return false;
    return true;
}

static bool copy_file(struct submitter *submitter, struct drop *drop, size_t number,
                      const char *path, struct identity *identity, struct problem *problem)
{
    struct stat status = {0};
    SCOPED_FD source = browse_open_path(submitter->client.spool, path);
    if (!check_source(submitter, path, source, &status, problem))
        return false;
    enum writers writers = writers_ask(source);
    if (writers == WRITERS_SOME)
        return problem_set(problem,
                           "a program has it open for writing; submit it when that is done");
    if (writers == WRITERS_NONE || stays_unchanged(submitter, path, source, &status)) {
        int error = drop_copy(drop, number, source, identity);
        if (error)
            return problem_set(problem, "cannot copy it: %s", strerror(-error));
        if (!writers_seen(source, &status))
            return true;
    }
    return problem_set(problem, "a program is still writing it; submit it when that is done");
}

/* A file of the same name is given time to leave: with --wait, as long as a daemon runs. */
static int place(struct submitter *submitter, struct drop *drop, size_t number, const char *path)
{
    struct backoff *backoff = &submitter->backoff;
    int error;
    while ((error = drop_place(drop, number, basename(path))) == -EEXIST &&
           (submitter->submissions || !backoff_is_spent(backoff)) && !interrupt_pending() &&
           client_has_daemon(&submitter->client)) {
        uint64_t slept = backoff_sleep(backoff);
        if (backoff->waited >= TELL_AFTER && backoff->waited - slept < TELL_AFTER) {
            progress_clear(&submitter->progress);
            log_notice("%s: waiting for an earlier file of that name to leave in/", path);
        }
    }
    if (!error)
        *backoff = (struct backoff){0};
    return error;
}

static void place_copies(struct submitter *submitter, struct drop *drop, char **paths,
                         const struct copy *copies, size_t count)
{
    int sync_error = drop_sync_copies(drop);
    for (size_t i = 0; i < count && !interrupt_pending(); i++) {
        if (!copies[i].made)
            continue;
        int error = sync_error ? sync_error : place(submitter, drop, i, paths[i]);
        if (error) {
            refuse(submitter, paths[i], client_explain(error));
            continue;
        }
        if (submitter->submissions)
            submitter->files[submitter->count] = (struct submitted){
                paths[i],
                submissions_add(submitter->submissions, basename(paths[i]), copies[i].identity)};
        submitter->count++;
    }
}

/* Returns 0, or the negative errno of the queue's folder. */
static int submit_batch(struct submitter *submitter, size_t first, size_t count)
{
    struct drop *drop;
    int error =
        drop_open(&drop, submitter->client.spool, submitter->queue, count, interrupt_pending);
    if (error)
        return error;

    char **paths = submitter->paths.items + first;
    struct copy copies[BATCH] = {0};
    for (size_t i = 0; i < count && !interrupt_pending(); i++) {
        struct problem problem;
        progress_show(&submitter->progress, "copied", first + i, submitter->paths.count, 0);
        copies[i].made = copy_file(submitter, drop, i, paths[i], &copies[i].identity, &problem);
        if (!copies[i].made && !interrupt_pending())
            refuse(submitter, paths[i], problem.text);
    }
    if (!interrupt_pending())
        place_copies(submitter, drop, paths, copies, count);
    return drop_close(drop);
}

/* Returns whether every file is safely in the spool. */
static bool submit_all(struct submitter *submitter)
{
    size_t total = submitter->paths.count;
    sigset_t signals = interrupt_hold();
    int error = 0;
    for (size_t first = 0; first < total && !error && !interrupt_pending(); first += BATCH)
        error = submit_batch(submitter, first, total - first < BATCH ? total - first : BATCH);

    progress_clear(&submitter->progress);
    if (error)
        log_error("cannot write to %s/in/%s: %s; %zu of %zu files were submitted",
                  submitter->client.path, submitter->queue, strerror(-error), submitter->count,
                  total);
    else if (interrupt_pending())
        log_error("interrupted; %zu of %zu files were submitted", submitter->count, total);
    interrupt_release(&signals);
    return !error && submitter->count == total;
}

static int submit_and_wait(struct submitter *submitter)
{
    submitter->submissions = submissions_new(submitter->client.spool, submitter->queue);
    submitter->files = memory_resize(NULL, submitter->paths.count, sizeof(struct submitted));
    bool all = submit_all(submitter);
    int status = results_print(&submitter->client, submitter->queue, submitter->submissions,
                               submitter->files, submitter->count, &submitter->progress);
    progress_clear(&submitter->progress);
    free(submitter->files);
    submissions_free(submitter->submissions);
    return all ? status : EXIT_TROUBLE;
}

static int submit_and_leave(struct submitter *submitter)
{
    bool all = submit_all(submitter);
    if (submitter->count > 0 && !client_has_daemon(&submitter->client))
        log_warning("no daemon is running on %s; what was submitted runs when one starts",
                    submitter->client.path);
    return all ? EXIT_OK : EXIT_TROUBLE;
}

int command_submit(int argc, char **argv)
{
    struct submitter submitter = {.queue = ""};
    const char *spool = NULL;
    bool wait = false;
    const struct cli_flag flags[] = {
        CLIENT_SPOOL_FLAG(&spool),
        {.name = "queue",
         .argument = "NAME",
         .help = "use this queue, whatever the files hold",
         .value = &submitter.queue},
        {.name = "wait", .help = "wait, and print each file's result", .given = &wait},
        {0},
    };
    const struct cli_command command = {
        "spoolctl submit", "[--spool DIR] [--queue NAME] [--wait] FILE...",
        "Copies files into the spool, whole and durably. A waiting file is never replaced.", flags,
        SIZE_MAX};
    submitter.paths = cli_parse(&command, argc, argv);
    if (submitter.paths.count == 0)
        cli_misuse(command.name, "a file is missing");
    if (!client_open(&submitter.client, spool))
        return EXIT_TROUBLE;

    submitter.max_input =
        value_get_count(client_queue(&submitter.client, submitter.queue), "max_input");
    submitter.progress = progress_start(submitter.paths.count);
    int status = !client_is_queue(&submitter.client, submitter.queue)
                     ? client_refuse_queue(&submitter.client, submitter.queue)
                 : wait ? submit_and_wait(&submitter)
                        : submit_and_leave(&submitter);
    client_close(&submitter.client);
    return status;
}
