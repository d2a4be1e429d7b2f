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
    const char *queue; /* NULL for all. */
    struct backoff backoff;
    json_t *queues; /* Its keys are the queues that have got a file. */
    bool all, dry_run;
    bool trouble, skipped;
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

static bool move_back(struct retry *retry, struct failure *failure, struct problem *problem)
{
    const struct client *client = &retry->client;
    const struct label *label = &failure->label;
    if (!client_is_queue(client, label->queue))
        return problem_set(problem, "the queue '%s' no longer exists", label->queue);
    if (!client_check_name(client, label->name, problem))
        return false;
    if (retry->dry_run)
        return true;

    int error;
    while ((error = drop_again(client->spool, label)) == -EEXIST && !retry->all &&
           !backoff_is_spent(&retry->backoff) && client_has_daemon(client))
        backoff_sleep(&retry->backoff);
    if (error == -EEXIST && retry->all)
        failure->successor = SUCCESSOR_WAITING; /* It has come since the search. */
    retry->denied = error == -EACCES;
    if (retry->denied)
        return problem_set(problem, "%s: only root and the daemon's user may take files from there",
                           strerror(EACCES));
    if (error)
        return problem_set(problem, "%s", client_explain(error));
    value_set(retry->queues, label->queue, json_true());
    retry->backoff = (struct backoff){0};
    return true;
}

static void retry_one(struct retry *retry, struct failure *failure)
{
    static const char *const successors[] = {
        [SUCCESSOR_WAITING] = "is waiting",
        [SUCCESSOR_RUNNING] = "is running",
        [SUCCESSOR_DONE] = "is done",
        [SUCCESSOR_FAILED] = "has failed",
    };
    const struct label *label = &failure->label;
    struct problem problem;
    bool moved = !failure->successor && move_back(retry, failure, &problem);

    SCOPED_BUFFER(title);
    SCOPED_BUFFER(shown);
    client_title(&title, label->queue, failure->successor ? names_input(label).text : label->name);
    escape_text(&shown, buffer_text(&title));
    if (failure->successor) {
        printf("%s is skipped: a later job of its name %s\n", buffer_text(&shown),
               successors[failure->successor]);
        retry->skipped = true;
    } else if (moved) {
        printf("%s %s in/\n", buffer_text(&shown),
               retry->dry_run ? "would go back into" : "is back in");
    } else {
        log_error("%s stays in failed/: %s", buffer_text(&title), problem.text);
        retry->trouble = true;
    }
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

static void retry_some(struct retry *retry, struct failures *failures, struct cli_list words)
{
    struct problem problem;
    if (retry->all && !failures_find_successors(failures, retry->client.spool, &problem)) {
        log_error("nothing is retried: %s", problem.text);
        retry->trouble = true;
        return;
    }
    choose(retry, failures, words);
    for (size_t i = 0; i < failures->count && !retry->denied; i++)
        if (retry->all || failures->items[i].chosen)
            retry_one(retry, &failures->items[i]);
    sync_queues(retry);
    if (retry->skipped)
        puts("To retry a skipped input all the same, give its name as shown.");
    if (retry->all && failures->count == 0)
        puts(retry->queue ? "Nothing of that queue is in failed/." : "Nothing is in failed/.");
    if (json_object_size(retry->queues) > 0 && !client_has_daemon(&retry->client))
        log_warning("no daemon is running on %s; what was put back runs when one starts",
                    retry->client.path);
}

static int run(struct retry *retry, struct cli_list words)
{
    retry->queues = value_object();
    struct failures failures = {0};
    int error = failures_read(&failures, retry->client.spool, retry->queue);
    if (error)
        log_error("cannot read %s/failed: %s", retry->client.path, strerror(-error));
    else
        retry_some(retry, &failures, words);
    failures_free(&failures);
    json_decref(retry->queues);
    return error || retry->trouble ? EXIT_TROUBLE : EXIT_OK;
}

int command_retry(int argc, char **argv)
{
    const char *spool = NULL;
    struct retry retry = {0};
    const struct cli_flag flags[] = {
        CLIENT_SPOOL_FLAG(&spool),
        {.name = "all",
         .help = "retry each failure that no later job of its name has superseded",
         .given = &retry.all},
        {.name = "queue",
         .argument = "NAME",
         .help = "only this queue's failures; '' is in/ itself",
         .value = &retry.queue},
        {.name = "dry-run",
         .help = "say what would be done, and change nothing",
         .given = &retry.dry_run},
        {0},
    };
    const struct cli_command command = {
        "spoolctl retry", "[--spool DIR] [--queue NAME] [--dry-run] (--all | NAME...)",
        "Moves failed inputs back into in/, under their own names. NAME is [QUEUE/]NAME as\n"
        "'spoolctl status' shows it, for the latest failure of that name, or a file in failed/.",
        flags, SIZE_MAX};
    struct cli_list words = cli_parse(&command, argc, argv);
    if (retry.all == (words.count > 0))
        cli_misuse(command.name, retry.all ? "--all takes no names" : "give names, or --all");

    if (!client_open(&retry.client, spool))
        return EXIT_TROUBLE;
    int status = retry.queue && !client_is_queue(&retry.client, retry.queue)
                     ? client_refuse_queue(&retry.client, retry.queue)
                     : run(&retry, words);
    client_close(&retry.client);
    return status;
}
