/* spoolctl retry: moves inputs from failed/ back into in/, oldest first. */
#include "base/escape.h"
#include "base/log.h"
#include "cli/cli.h"
#include "spool/drop.h"
#include "spoolctl/backoff.h"
#include "spoolctl/client.h"
#include "spoolctl/commands.h"
#include "spoolctl/failures.h"

#include <errno.h>
#include <string.h>

struct retry {
    struct client client;
    struct backoff backoff;
    json_t *queues; /* Its keys are the queues that have got a file. */
    bool trouble;
    bool denied; /* So will every other file be. */
};

static void choose(struct retry *retry, const struct failures *failures, struct cli_list words)
{
    for (size_t i = 0; i < words.count; i++) {
        struct problem problem;
        struct failure *failure = failures_find(failures, words.items[i], &problem);
        if (failure)
            failure->chosen = true;
        else
            log_error("%s: %s", words.items[i], problem.text);
        retry->trouble |= !failure;
    }
}

static bool move_back(struct retry *retry, const struct label *label, struct problem *problem)
{
    const struct client *client = &retry->client;
    if (!client_is_queue(client, label->queue))
        return problem_set(problem, "the queue '%s' no longer exists", label->queue);
    if (!client_check_name(client, label->name, problem))
        return false;

    int error;
    while ((error = drop_again(client->spool, label)) == -EEXIST &&
           !backoff_is_spent(&retry->backoff) && client_has_daemon(client))
        backoff_sleep(&retry->backoff);
    retry->denied = error == -EACCES;
    if (retry->denied)
        return problem_set(problem, "%s: only root and the daemon's user may take files from there",
                           strerror(EACCES));
    if (error)
        return problem_set(problem, "%s", client_explain(error));
    retry->backoff = (struct backoff){0};
    return true;
}

static void retry_one(struct retry *retry, const struct label *label)
{
    SCOPED_BUFFER(title);
    struct problem problem;
    client_title(&title, label->queue, label->name);
    if (!move_back(retry, label, &problem)) {
        log_error("%s stays in failed/: %s", buffer_text(&title), problem.text);
        retry->trouble = true;
        return;
    }
    value_set(retry->queues, label->queue, json_true());
    SCOPED_BUFFER(shown);
    escape_text(&shown, buffer_text(&title));
    printf("%s is back in in/\n", buffer_text(&shown));
}

static void sync_queues(struct retry *retry)
{
    json_t *queues = retry->queues;
    for (void *at = json_object_iter(queues); at; at = json_object_iter_next(queues, at)) {
        int error = drop_sync_again(retry->client.spool, json_object_iter_key(at));
        if (error)
            log_error("cannot sync in/%s: %s", json_object_iter_key(at), strerror(-error));
        retry->trouble |= error != 0;
    }
}

/* No words mean all. */
static void retry_some(struct retry *retry, const struct failures *failures, struct cli_list words)
{
    choose(retry, failures, words);
    for (size_t i = 0; i < failures->count && !retry->denied; i++)
        if (words.count == 0 || failures->items[i].chosen)
            retry_one(retry, &failures->items[i].label);
    sync_queues(retry);
    if (words.count == 0 && failures->count == 0)
        puts("Nothing is in failed/.");
    if (json_object_size(retry->queues) > 0 && !client_has_daemon(&retry->client))
        log_warning("no daemon is running on %s; what was put back runs when one starts",
                    retry->client.path);
}

int command_retry(int argc, char **argv)
{
    const char *spool = NULL;
    bool all = false;
    const struct cli_flag flags[] = {
        CLIENT_SPOOL_FLAG(&spool),
        {.name = "all", .help = "retry everything in failed/", .given = &all},
        {0},
    };
    const struct cli_command command = {
        "spoolctl retry", "[--spool DIR] (--all | NAME...)",
        "Moves failed inputs back into in/, under their own names. NAME is [QUEUE/]NAME as\n"
        "'spoolctl status' shows it, for the latest failure of that name, or a file in failed/.",
        flags, SIZE_MAX};
    struct cli_list words = cli_parse(&command, argc, argv);
    if (all == (words.count > 0))
        cli_misuse(command.name, all ? "--all takes no names" : "give names, or --all");

    struct retry retry = {0};
    if (!client_open(&retry.client, spool))
        return EXIT_TROUBLE;
    retry.queues = value_object();
    struct failures failures = {0};
    int error = failures_read(&failures, retry.client.spool);
    if (error)
        log_error("cannot read %s/failed: %s", retry.client.path, strerror(-error));
    else
        retry_some(&retry, &failures, words);
    failures_free(&failures);
    json_decref(retry.queues);
    client_close(&retry.client);
    return error || retry.trouble ? EXIT_TROUBLE : EXIT_OK;
}
