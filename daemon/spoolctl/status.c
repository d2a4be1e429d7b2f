/* spoolctl status: prints the overview, as JSON or for people. */
#include "base/memory.h"
#include "base/quantity.h"
#include "cli/cli.h"
#include "spoolctl/commands.h"
#include "spoolctl/health.h"
#include "spoolctl/overview.h"

#include <string.h>

/* Files listed in each state of each queue, without --all. */
#define TEXT_LIMIT 10
#define JSON_LIMIT 1000

#define NO_QUEUE "(by content)"

static void print_workers(struct buffer *to, const json_t *workers)
{
    buffer_format(to, "Workers: %lld of %lld busy; %lld crashed or were killed since the start.\n",
                  value_get_count(workers, "busy"), value_get_count(workers, "limit"),
                  value_get_count(workers, "lost"));
}

static void print_text(struct buffer *to, const char *before, const json_t *object, const char *key)
{
    buffer_add_text(to, before);
    value_reescape(to, value_get_text(object, key));
}

static void print_broker(struct buffer *to, const json_t *broker)
{
    print_text(to, "Broker: ", broker, "url");
    if (json_is_true(json_object_get(broker, "connected")))
        buffer_format(to, " is connected; machines joined: %lld, jobs in flight: %lld",
                      value_get_count(broker, "machines"), value_get_count(broker, "in_flight"));
    else
        print_text(to, " is unreachable or unusable: ", broker, "error");
    if (json_object_get(broker, "warning"))
        print_text(to, ".\n  Warning: ", broker, "warning");
    buffer_add_text(to, ".\n");
}

static void print_machines(struct buffer *to, const json_t *machines)
{
    for (size_t i = 0; i < json_array_size(machines); i++) {
        const json_t *machine = json_array_get(machines, i);
        const json_t *solvers = json_object_get(machine, "solvers");
        print_text(to, "  ", machine, "name");
        buffer_format(to, ": %lld of %lld busy, %lld done", value_get_count(machine, "busy"),
                      value_get_count(machine, "workers"), value_get_count(machine, "finished"));
        for (size_t k = 0; k < json_array_size(solvers); k++) {
            print_text(to, k == 0 ? "; " : ", ", json_array_get(solvers, k), "name");
            print_text(to, " ", json_array_get(solvers, k), "version");
        }
        buffer_add_text(to, "\n");
    }
}

/* Sections of a running daemon's snapshot that are passed on as they are. A printer must take any
 * JSON, and print a string by value_reescape(). */
static const struct {
    const char *name;
    void (*print)(struct buffer *to, const json_t *section);
} sections[] = {
    {"workers", print_workers},
    {"broker", print_broker},
    {"machines", print_machines},
};

static void add_sections(json_t *status, const json_t *snapshot)
{
    for (size_t i = 0; i < COUNT_OF(sections); i++) {
        json_t *section = json_object_get(snapshot, sections[i].name);
        if (section)
            value_set(status, sections[i].name, json_incref(section));
    }
}

static bool has_daemon(const json_t *status)
{
    return json_is_true(json_object_get(json_object_get(status, "daemon"), "running"));
}

static void print_daemon(struct buffer *to, const json_t *status)
{
    json_int_t pid = value_get_count(json_object_get(status, "daemon"), "pid");
    buffer_format(to, "spoold is %s on %s", has_daemon(status) ? "running" : "not running",
                  value_get_text(status, "spool"));
    if (pid > 0)
        buffer_format(to, " (process %lld)", pid);
    buffer_add_text(to, ".\n");
    /* The daemon cannot say so itself, since its snapshot does not fit either. */
    if (json_is_true(json_object_get(status, "disk_full")))
        buffer_add_text(to, "The disk is full. Work resumes when there is room; until then the "
                            "reasons below may be out of date.\n");
    for (size_t i = 0; i < COUNT_OF(sections); i++)
        if (json_object_get(status, sections[i].name))
            sections[i].print(to, json_object_get(status, sections[i].name));
}

static void print_problems(struct buffer *to, const json_t *queues)
{
    for (size_t i = 0; i < json_array_size(queues); i++) {
        const char *problem = value_get_text(json_array_get(queues, i), "problem");
        if (problem[0])
            buffer_format(to, "Problem: %s\n", problem);
    }
}

static void print_counts(struct buffer *to, const json_t *queues)
{
    size_t width = strlen(NO_QUEUE);
    for (size_t i = 0; i < json_array_size(queues); i++) {
        size_t size = strlen(value_get_text(json_array_get(queues, i), "name"));
        width = size > width ? size : width;
    }
    buffer_format(to, "\n%-*s %9s %9s %9s %9s\n", (int)width, "QUEUE", "WAITING", "RUNNING", "DONE",
                  "FAILED");
    for (size_t i = 0; i < json_array_size(queues); i++) {
        const json_t *queue = json_array_get(queues, i);
        const char *name = value_get_text(queue, "name");
        buffer_format(to, "%-*s %9lld %9lld %9lld %9lld%s\n", (int)width, name[0] ? name : NO_QUEUE,
                      value_get_count(queue, "waiting"), value_get_count(queue, "running"),
                      value_get_count(queue, "done"), value_get_count(queue, "failed"),
                      !json_is_true(json_object_get(queue, "served"))  ? "  no longer a queue"
                      : json_is_true(json_object_get(queue, "paused")) ? "  paused"
                                                                       : "");
    }
}

static void print_files(struct buffer *to, const json_t *queues, const char *state,
                        const char *heading)
{
    SCOPED_BUFFER(lines);
    SCOPED_BUFFER(title);
    for (size_t i = 0; i < json_array_size(queues); i++) {
        const json_t *queue = json_array_get(queues, i);
        const json_t *files = json_object_get(json_object_get(queue, "files"), state);
        const char *name = value_get_text(queue, "name");
        for (size_t k = 0; k < json_array_size(files); k++) {
            const json_t *file = json_array_get(files, k);
            buffer_format(&lines, "  %s: %s\n",
                          client_title(&title, name, value_get_text(file, "name")),
                          value_get_text(file, "detail"));
        }
        json_int_t more = value_get_count(queue, state) - (json_int_t)json_array_size(files);
        if (more > 0)
            buffer_format(&lines, "  and %lld more from in/%s (--all lists them)\n", more, name);
    }
    if (lines.size > 0)
        buffer_format(to, "\n%s:\n%s", heading, buffer_text(&lines));
}

static void print_errors(struct buffer *to, const json_t *errors)
{
    SCOPED_BUFFER(title);
    if (json_array_size(errors) > 0)
        buffer_add_text(to, "\nLatest errors:\n");
    for (size_t i = 0; i < json_array_size(errors); i++) {
        const json_t *error = json_array_get(errors, i);
        const char *name = value_get_text(error, "name");
        const char *message = value_get_text(error, "message");
        buffer_format(to, "  %s  %s", quantity_show_time(value_get_count(error, "time")).text,
                      client_title(&title, value_get_text(error, "queue"), name));
        if (strncmp(message, name, strlen(name)) == 0)
            buffer_format(to, "%s\n", message + strlen(name));
        else
            buffer_format(to, ": %s\n", message[0] ? message : "its .err is no longer in out/");
    }
}

static void print_status(struct buffer *to, const json_t *status)
{
    const json_t *queues = json_object_get(status, "queues");
    print_daemon(to, status);
    print_problems(to, queues);
    print_counts(to, queues);
    print_files(to, queues, "running", "Running");
    print_files(to, queues, "waiting", "Waiting");
    print_files(to, queues, "ignored", "Left alone");
    print_errors(to, json_object_get(status, "errors"));
}

/* Returns whether there are none. */
static bool print_health(struct buffer *to, const struct client *client, const json_t *status,
                         bool json)
{
    json_t *health = value_object();
    const json_t *problems = value_set(health, "problems", health_problems(client, status));
    size_t count = json_array_size(problems);
    if (json)
        value_dump(to, health);
    for (size_t i = 0; i < count && !json; i++)
        buffer_format(to, "%s\n", json_string_value(json_array_get(problems, i)));
    json_decref(health);
    return count == 0;
}

int command_status(int argc, char **argv)
{
    const char *spool = NULL;
    bool json = false, all = false, check = false, healthy = true, complete;
    const struct cli_flag flags[] = {
        CLIENT_SPOOL_FLAG(&spool),
        {.name = "json", .help = "print JSON, for scripts", .given = &json},
        {.name = "all", .help = "list every file that runs, waits or is left alone", .given = &all},
        {.name = "check",
         .help = "print only what is wrong, and exit with 1 if anything is",
         .given = &check},
        {0},
    };
    const struct cli_command command = {
        "spoolctl status", "[--spool DIR] [--json] [--all] [--check]",
        "Shows whether the daemon runs, what each queue holds, why files wait, and the latest "
        "errors.",
        flags, 0};
    cli_parse(&command, argc, argv);
    struct client client;
    if (!client_open(&client, spool))
        return EXIT_TROUBLE;

    size_t limit = all ? SIZE_MAX : json || check ? JSON_LIMIT : TEXT_LIMIT;
    json_t *status = overview_take(&client, limit, !check, &complete);
    if (has_daemon(status))
        add_sections(status, client.snapshot);
    SCOPED_BUFFER(text);
    if (check)
        healthy = print_health(&text, &client, status, json);
    else if (json)
        value_dump(&text, status);
    else
        print_status(&text, status);
    fputs(buffer_text(&text), stdout);
    json_decref(status);
    client_close(&client);
    return !complete ? EXIT_TROUBLE : healthy ? EXIT_OK : EXIT_JOB_FAILED;
}
