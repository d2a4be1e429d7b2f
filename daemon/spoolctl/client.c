#include "spoolctl/client.h"

#include "base/io.h"
#include "base/log.h"
#include "base/memory.h"
#include "base/quantity.h"
#include "cli/cli.h"
#include "spool/names.h"

#include <errno.h>
#include <string.h>
#include <uv.h>

#define MAX_TIMEOUT (INT64_C(3600000) * 24 * 365) /* ms */

bool client_open(struct client *client, const char *path)
{
    struct problem problem;
    const char *variable = getenv("SPOOLD_SPOOL");
    bool inherited = !path && variable && variable[0];
    if (inherited)
        path = variable;
    *client = (struct client){.path = path ? path : SETTINGS_DEFAULT_SPOOL};
    client->spool = spool_attach(client->path, &problem);
    if (client->spool) {
        client_refresh(client);
        return true;
    }
    bool denied = strstr(problem.text, strerror(EACCES));
    log_error("%s%s", problem.text,
              denied      ? "; only members of the daemon's group may use it"
              : inherited ? "; SPOOLD_SPOOL names it"
              : path      ? ""
                          : "; name another with --spool or SPOOLD_SPOOL");
    return false;
}

void client_close(struct client *client)
{
    spool_close(client->spool);
    json_decref(client->snapshot);
    free(client->ignore);
}

void client_refresh(struct client *client)
{
    SCOPED_BUFFER(text);
    json_decref(client->snapshot);
    client->snapshot = value_read_snapshot(client->spool);
    const char *ignore =
        json_string_value(json_object_get(json_object_get(client->snapshot, "daemon"), "ignore"));
    free(client->ignore);
    client->ignore =
        memory_string(ignore ? value_unescape(&text, ignore) : SETTINGS_DEFAULT_IGNORE);
}

bool client_has_daemon(const struct client *client)
{
    return spool_has_daemon(client->spool, &(pid_t){0});
}

const json_t *client_queue(const struct client *client, const char *queue)
{
    return value_find(json_object_get(client->snapshot, "queues"), "name", queue);
}

struct workflow client_workflow(const struct client *client, const char *queue)
{
    static const char *const keys[] = {"marker", "output", "next"};
    const json_t *part = client_queue(client, queue);
    struct workflow workflow = {.recursive = json_is_true(json_object_get(part, "recursive"))};
    SCOPED_BUFFER(value);
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (value_unescape(&value, value_get_text(part, keys[i]))[0] &&
            !workflow_set(&workflow, keys[i], value.data, &(struct problem){0}))
            return (struct workflow){0};
    return workflow;
}

bool client_is_queue(const struct client *client, const char *queue)
{
    if (!queue[0])
        return true;
    if (!manifest_name_valid(queue))
        return false;
    if (client_queue(client, ""))
        return client_queue(client, queue);
    /* A power cut or a full disk has left no snapshot. Only the daemon makes these folders. */
    SCOPED_FD folder = spool_folder(client->spool, AREA_JOBS, queue);
    return folder >= 0;
}

bool client_was_queue(const struct client *client, const char *queue)
{
    SCOPED_FD jobs =
        manifest_name_valid(queue) ? spool_folder(client->spool, AREA_JOBS, queue) : -1;
    return jobs >= 0 || client_is_queue(client, queue);
}

int client_refuse_queue(const struct client *client, const char *queue)
{
    SCOPED_BUFFER(known);
    const json_t *queues = json_object_get(client->snapshot, "queues");
    for (size_t i = 0; i < json_array_size(queues); i++) {
        const char *name = value_get_text(json_array_get(queues, i), "name");
        if (name[0])
            buffer_format(&known, "%s%s", known.size > 0 ? ", " : "; the queues are ", name);
    }
    log_error("unknown queue '%s'%s", queue, buffer_text(&known));
    return EXIT_TROUBLE;
}

bool client_check_name(const struct client *client, const char *queue, const char *name,
                       struct problem *problem)
{
    struct workflow workflow = client_workflow(client, queue);
    if (workflow_marked_size(&workflow, name))
        return problem_set(
            problem, "the queue takes such a name for a marker, and a submitted file needs none");
    if (strchr(name, '/') && !workflow.recursive)
        return problem_set(problem, "it belongs in a sub-folder, and the queue is not recursive");
    if (strlen(names_base(name)) > NAMES_LIMIT)
        return problem_set(problem, "its name is longer than %d bytes; rename it", NAMES_LIMIT);
    if (names_ignored(client->ignore, name))
        return problem_set(problem, "the daemon leaves such a name alone (setting 'ignore'); "
                                    "rename it");
    return true;
}

const char *client_explain(int error)
{
    return error == -EEXIST   ? "a file of that name is still waiting in in/, and is not replaced"
           : error == -EISDIR ? "a folder in in/ has that name"
                              : strerror(-error);
}

uint64_t client_deadline(const char *command, const char *timeout)
{
    struct problem problem;
    int64_t milliseconds = 0;
    if (timeout &&
        !quantity_parse(QUANTITY_DURATION, timeout, 1, MAX_TIMEOUT, &milliseconds, &problem))
        cli_misuse(command, "--timeout: %s", problem.text);
    return timeout ? uv_hrtime() + (uint64_t)milliseconds * 1000000 : UINT64_MAX;
}

struct label client_parse_title(const struct client *client, const char *title)
{
    char queue[MANIFEST_NAME_SIZE] = "";
    size_t size = strcspn(title, "/");
    if (title[size] && size < sizeof queue)
        memcpy(queue, title, size);
    return queue[0] && client_was_queue(client, queue) ? names_label(0, queue, title + size + 1)
                                                       : names_label(0, "", title);
}

const char *client_title(struct buffer *title, const char *queue, const char *name)
{
    title->size = 0;
    buffer_format(title, "%s%s%s", queue, queue[0] ? "/" : "", name);
    return buffer_text(title);
}
