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
    json_t *folders; /* Its keys are the folders that have got a file, escaped. */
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
    if (!client_check_name(client, label->queue, label->name, problem))
        return false;
    if (retry->dry_run)
        return true;

    struct workflow workflow = client_workflow(client, label->queue);
    int error;
    while ((error = drop_again(client->spool, label, workflow.marker)) == -EEXIST && !retry->all &&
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
    SCOPED_BUFFER(folder);
    escape_text(&folder, names_folder(label->queue, label->name).text);
    value_set(retry->folders, buffer_text(&folder), json_true());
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
    struct path filed = names_join(names_folder("", label->name).text, names_input(label).text);
    client_title(&title, label->queue, failure->successor ? filed.text : label->name);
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

static void sync_folders(struct retry *retry)
{
    SCOPED_BUFFER(folder);
    json_t *folders = retry->folders;
    for (void *at = json_object_iter(folders); at; at = json_object_iter_next(folders, at)) {
        int error =
            drop_sync_again(retry->client.spool, value_unescape(&folder, json_object_iter_key(at)));
        if (error)
            log_error("cannot sync in/%s: %s", buffer_text(&folder), strerror(-error));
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
    sync_folders(retry);
    if (retry->skipped)
        puts("To retry a skipped input all the same, give its name as shown.");
    if (retry->all && failures->count == 0)
        puts(retry->queue ? "Nothing of that queue is in failed/." : "Nothing is in failed/.");
    if (json_object_size(retry->folders) > 0 && !client_has_daemon(&retry->client))
        log_warning("no daemon is running on %s; what was put back runs when one starts",
                    retry->client.path);
}

static int run(struct retry *retry, struct cli_list words)
{
    retry->folders = value_object();
    struct failures failures = {0};
    int error = failures_read(&failures, retry->client.spool, retry->queue);
    if (error)
        log_error("cannot read %s/failed: %s", retry->client.path, strerror(-error));
    else
        retry_some(retry, &failures, words);
    failures_free(&failures);
    json_decref(retry->folders);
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
