/* spoolctl pause and resume. */
#include "base/log.h"
#include "base/memory.h"
#include "cli/cli.h"
#include "spool/browse.h"
#include "spoolctl/commands.h"
#include "spoolctl/control.h"

#include <stdlib.h>
#include <string.h>

static struct operator_request request_for(enum request_kind kind, const char *queue)
{
    return (struct operator_request){
        .kind = kind, .all = !queue, .label = names_label(0, queue ? queue : "", "")};
}

static bool check_queues(const struct control *control, struct cli_list queues)
{
    for (size_t i = 0; i < queues.count; i++) {
        if (!client_was_queue(&control->client, queues.items[i])) {
            client_refuse_queue(&control->client, queues.items[i]);
            return false;
        }
    }
    return true;
}

static void add(struct control *control, const char *queue)
{
    struct operator_request request = request_for(REQUEST_PAUSE, queue);
    control_add(control, &request);
}

static int wait_until_still(struct control *control, struct cli_list queues)
{
    size_t count = queues.count ? queues.count : 1;
    struct operator_request *waits = memory_resize(NULL, count, sizeof *waits);
    for (size_t i = 0; i < count; i++) {
        waits[i] = request_for(REQUEST_WAIT, queues.count ? queues.items[i] : NULL);
        arc4random_buf(&waits[i].label.id, sizeof waits[i].label.id);
        control_add(control, &waits[i]);
    }
    bool still = control_commit(control);
    for (size_t i = 0; i < count; i++) {
        if (still && control_await(control, &waits[i]) == AWAIT_TIMED_OUT) {
            log_error("timed out: the pause holds, but jobs are still under way");
            still = false;
        }
        control_remove(control, &waits[i]);
    }
    free(waits);
    return still ? EXIT_OK : EXIT_TROUBLE;
}

static int pause_queues(struct control *control, struct cli_list queues, bool wait)
{
    if (queues.count == 0)
        add(control, NULL);
    for (size_t i = 0; i < queues.count; i++)
        add(control, queues.items[i]);
    if (!control_commit(control))
        return EXIT_TROUBLE;
    return wait ? wait_until_still(control, queues) : EXIT_OK;
}

static bool is_among(struct cli_list queues, const char *name)
{
    for (size_t i = 0; i < queues.count; i++)
        if (strcmp(queues.items[i], name) == 0)
            return true;
    return false;
}

struct split {
    struct control *control;
    struct cli_list except;
};

static void pause_unless_excepted(const struct split *split, const char *queue)
{
    if (!is_among(split->except, queue))
        add(split->control, queue);
}

static void see_queue(void *split, const struct browse_entry *entry)
{
    if (entry->is_folder && manifest_name_valid(entry->name))
        pause_unless_excepted(split, entry->name);
}

/* Before a pause of all queues goes, each of those that stay paused gets its own. */
static void split_pause(struct control *control, struct cli_list except)
{
    struct split split = {control, except};
    pause_unless_excepted(&split, "");
    control_note(control, browse_folder(control->client.spool, AREA_JOBS, "", see_queue, &split));
    control_note(control, requests_commit(control->client.spool, control->folder));
}

static int resume_queues(struct control *control, struct cli_list queues)
{
    struct requests requests = {0};
    control_note(control, requests_read(control->client.spool, &requests));
    for (size_t i = 0; i < requests.count; i++) {
        const struct operator_request *request = &requests.items[i];
        if (request->kind != REQUEST_PAUSE)
            continue;
        if (request->all && queues.count > 0)
            split_pause(control, queues);
        if (!control->error &&
            (request->all || queues.count == 0 || is_among(queues, request->label.queue)))
            control_remove(control, request);
    }
    requests_free(&requests);
    return control_commit(control) ? EXIT_OK : EXIT_TROUBLE;
}

static struct cli_list parse(const struct cli_command *command, int argc, char **argv,
                             const bool *all)
{
    struct cli_list queues = cli_parse(command, argc, argv);
    if (*all == (queues.count > 0))
        cli_misuse(command->name, *all ? "--all takes no names" : "give queues, or --all");
    return queues;
}

int command_pause(int argc, char **argv)
{
    const char *spool = NULL, *timeout = NULL;
    bool all = false, wait = false;
    const struct cli_flag flags[] = {
        CLIENT_SPOOL_FLAG(&spool),
        {.name = "all", .help = "pause every queue, also those yet to be made", .given = &all},
        {.name = "wait",
         .help = "return only when none of their jobs is under way",
         .given = &wait},
        {.name = "timeout",
         .argument = "TIME",
         .help = "give up that wait after this long",
         .value = &timeout},
        {0},
    };
    const struct cli_command command = {
        "spoolctl pause", "[--spool DIR] [--wait [--timeout TIME]] (--all | QUEUE...)",
        "Starts no more jobs of these queues until they are resumed, also after a restart. Jobs\n"
        "that have started go on to their end. The queue '' is in/ itself.",
        flags, SIZE_MAX};
    struct cli_list queues = parse(&command, argc, argv, &all);
    if (timeout && !wait)
        cli_misuse(command.name, "--timeout goes with --wait");
    SCOPED_CONTROL(control);
    control.deadline = client_deadline(command.name, timeout);
    return control_open(&control, spool) && check_queues(&control, queues)
               ? pause_queues(&control, queues, wait)
               : EXIT_TROUBLE;
}

int command_resume(int argc, char **argv)
{
    const char *spool = NULL;
    bool all = false;
    const struct cli_flag flags[] = {
        CLIENT_SPOOL_FLAG(&spool),
        {.name = "all", .help = "end every pause", .given = &all},
        {0},
    };
    const struct cli_command command = {"spoolctl resume", "[--spool DIR] (--all | QUEUE...)",
                                        "Lets paused queues go on. The queue '' is in/ itself.",
                                        flags, SIZE_MAX};
    struct cli_list queues = parse(&command, argc, argv, &all);
    SCOPED_CONTROL(control);
    return control_open(&control, spool) && check_queues(&control, queues)
               ? resume_queues(&control, queues)
               : EXIT_TROUBLE;
}
