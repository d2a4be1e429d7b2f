/* spoolctl cancel: asks the daemon to end one job of each name, and tells what came of that. */
#include "base/escape.h"
#include "base/io.h"
#include "base/log.h"
#include "base/memory.h"
#include "cli/cli.h"
#include "host/verdict.h"
#include "spool/browse.h"
#include "spool/history_reader.h"
#include "spoolctl/commands.h"
#include "spoolctl/control.h"
#include "spoolctl/reasons.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

#define DEFAULT_TIMEOUT "30s"

/* Finds the earliest input of the label's name, and sets the label's id. */
static void see_input(void *context, const struct browse_entry *entry)
{
    struct label *wanted = context;
    if (entry->kind == ENTRY_INPUT && strcmp(entry->label.name, wanted->name) == 0 &&
        (!wanted->id || entry->label.id < wanted->id))
        *wanted = entry->label;
}

static bool is_waiting(const struct client *client, int in, const struct label *label,
                       struct stat *status)
{
    return client_is_queue(client, label->queue) &&
           client_check_name(client, label->queue, label->name, &(struct problem){0}) &&
           fstatat(in, names_base(label->name), status, AT_SYMLINK_NOFOLLOW) == 0 &&
           !S_ISDIR(status->st_mode);
}

/* With the flow, so that a file that is being claimed cannot slip by. A claimed job comes first. */
static bool find_job(const struct client *client, const char *title,
                     struct operator_request *request, struct problem *problem)
{
    *request =
        (struct operator_request){REQUEST_CANCEL, .label = client_parse_title(client, title)};
    struct label *label = &request->label;
    struct path folder = names_folder(label->queue, label->name);
    problem_set(problem, "no job of that name is waiting or running");
    if ((!label->queue[0] && strchr(label->name, '/')) || strstr(title, "/../"))
        return false;
    struct stat status;
    SCOPED_FD in = spool_folder(client->spool, AREA_IN, folder.text);
    bool waits = is_waiting(client, in, label, &status);
    int error = browse_folder(client->spool, AREA_JOBS, folder.text, see_input, label);
    if (error)
        return problem_set(problem, "cannot read work/jobs: %s", strerror(-error));
    if (waits && !label->id)
        request->stamp = stamp_of(&status);
    return waits || label->id;
}

struct search {
    uint64_t id; /* Or 0 for any. */
    bool found;
};

static void see_record(void *context, const char *queue, const struct record *record)
{
    (void)queue;
    struct search *search = context;
    search->found |= (!search->id || record->id == search->id) &&
                     strcmp(record->outcome, verdict_name(VERDICT_CANCELLED)) == 0;
}

static bool was_cancelled(const struct client *client, const struct label *label, uint64_t since)
{
    SCOPED_BUFFER(name);
    escape_text(&name, label->name);
    struct search search = {label->id, false};
    struct history_reader *reader = history_reader_new(
        client->spool,
        (struct history_filter){
            .queue = label->queue, .name = buffer_text(&name), .failed = true, .since = since});
    int error = history_reader_poll(reader, see_record, &search);
    history_reader_free(reader);
    if (error)
        log_error("cannot read the history of %s: %s", client->path, strerror(-error));
    return search.found;
}

static int await_cancel(struct control *control, const char *title,
                        const struct operator_request *request, uint64_t since)
{
    SCOPED_BUFFER(text);
    enum await_end end = control_await(control, request);
    if (end == AWAIT_TIMED_OUT) {
        client_refresh(&control->client);
        reasons_describe_job(&text, &control->client, &request->label);
        log_error("%s is not cancelled yet, and the request stands: %s", title, buffer_text(&text));
        return EXIT_TROUBLE;
    }
    if (end == AWAIT_DONE && !was_cancelled(&control->client, &request->label, since)) {
        log_error("%s is not cancelled: it ended, changed or was removed first", title);
        return EXIT_TROUBLE;
    }
    escape_text(&text, title);
    printf("%s %s\n", buffer_text(&text),
           end == AWAIT_DONE ? "is cancelled" : "will be cancelled when a daemon starts");
    return EXIT_OK;
}

static int cancel(struct control *control, struct cli_list titles)
{
    struct operator_request *requests = memory_resize(NULL, titles.count, sizeof *requests);
    uint64_t since = history_now();
    int status = EXIT_OK;
    for (size_t i = 0; i < titles.count; i++) {
        struct problem problem;
        requests[i].seen = find_job(&control->client, titles.items[i], &requests[i], &problem);
        if (requests[i].seen) {
            control_add(control, &requests[i]);
        } else {
            log_error("%s: %s", titles.items[i], problem.text);
            status = EXIT_TROUBLE;
        }
    }
    bool made = control_commit(control);
    for (size_t i = 0; made && i < titles.count; i++)
        if (requests[i].seen && await_cancel(control, titles.items[i], &requests[i], since))
            status = EXIT_TROUBLE;
    free(requests);
    return made ? status : EXIT_TROUBLE;
}

int command_cancel(int argc, char **argv)
{
    const char *spool = NULL, *timeout = DEFAULT_TIMEOUT;
    const struct cli_flag flags[] = {
        CLIENT_SPOOL_FLAG(&spool),
        {.name = "timeout",
         .argument = "TIME",
         .help = "wait this long for the daemon, not " DEFAULT_TIMEOUT,
         .value = &timeout},
        {0},
    };
    const struct cli_command command = {
        "spoolctl cancel", "[--spool DIR] [--timeout TIME] [QUEUE/]NAME...",
        "Ends a waiting or running job with an .err that says so. Its input is kept in failed/.",
        flags, SIZE_MAX};
    struct cli_list titles = cli_parse(&command, argc, argv);
    if (titles.count == 0)
        cli_misuse(command.name, "give the job as QUEUE/NAME");
    SCOPED_CONTROL(control);
    control.deadline = client_deadline(command.name, timeout);
    return control_open(&control, spool) ? cancel(&control, titles) : EXIT_TROUBLE;
}
