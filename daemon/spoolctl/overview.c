#include "spoolctl/overview.h"

#include "base/escape.h"
#include "base/io.h"
#include "base/log.h"
#include "base/memory.h"
#include "spool/browse.h"
#include "spool/diagnose.h"
#include "spool/drop.h"
#include "spoolctl/reasons.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>

#define LATEST_ERRORS 10
#define MAX_MESSAGE 8192

struct overview {
    const struct client *client;
    bool has_daemon, with_finished, complete;
    size_t limit;
    json_t *names;                      /* Of the queues. */
    struct label errors[LATEST_ERRORS]; /* Latest first. */
};

/* The files of one state in one queue. Those that may need attention are listed first. */
struct group {
    size_t count;
    json_t *notable, *others;
};

struct queue_view {
    struct overview *overview;
    const char *name;
    struct workflow workflow;
    struct reasons reasons;
    json_t *job_names; /* Its keys are the escaped names of the unfinished jobs. */
    struct group running, waiting, ignored;
    size_t done, failed;
};

static void note_error(struct overview *overview, enum area area, const char *path, int error)
{
    if (error)
        log_error("cannot read %s/%s: %s", spool_area_name(area), path, strerror(-error));
    overview->complete &= !error;
}

/* In in/, the visitor chooses which sub-folders to enter. */
static void read_folder(struct overview *overview, enum area area, const char *queue,
                        browse_visit *visit, void *context)
{
    const struct spool *spool = overview->client->spool;
    note_error(overview, area, queue,
               area == AREA_IN ? browse_folder(spool, area, queue, visit, context)
                               : browse_tree(spool, area, queue, visit, context));
}

/* Returns NULL if the list is full. */
static json_t *add_file(const struct queue_view *view, struct group *group, const char *name,
                        struct explanation why)
{
    json_t *list =
        why.reported || why.reason == REASON_NOT_A_QUEUE ? group->notable : group->others;
    group->count++;
    if (json_array_size(list) >= view->overview->limit)
        return NULL;
    SCOPED_BUFFER(detail);
    reasons_describe(&detail, why);
    json_t *file = value_append(list, value_object());
    value_set_text(file, "name", name);
    value_set_text(file, "reason", reason_word(why.reason));
    value_set_text(file, "detail", buffer_text(&detail));
    if (value_get_count(why.reported, "until"))
        value_set_count(file, "until", (uint64_t)value_get_count(why.reported, "until"));
    return file;
}

static void add_ignored(struct queue_view *view, const char *name, enum reason reason)
{
    add_file(view, &view->ignored, name, (struct explanation){reason, NULL});
}

static void see_job(void *context, const struct browse_entry *entry)
{
    struct queue_view *view = context;
    if (entry->kind == ENTRY_FOREIGN)
        return;
    SCOPED_BUFFER(name);
    escape_text(&name, entry->label.name);
    if (json_object_get(view->job_names, buffer_text(&name)))
        return; /* The draft beside its input. */
    value_set(view->job_names, buffer_text(&name), json_true());

    json_t *file = add_file(view, &view->running, entry->label.name,
                            reasons_explain_job(view->reasons, entry->label.id));
    if (file)
        value_set_id(file, entry->label.id);
}

static void see_waiting_file(struct queue_view *view, const char *raw_name)
{
    SCOPED_BUFFER(name);
    escape_text(&name, raw_name);
    bool behind = json_object_get(view->job_names, buffer_text(&name));
    add_file(view, &view->waiting, raw_name, reasons_explain_file(view->reasons, raw_name, behind));
}

static void see_arrival(void *context, const struct browse_entry *entry);

static void see_folder(struct queue_view *view, const struct browse_entry *entry, const char *name)
{
    const struct client *client = view->overview->client;
    struct explanation why = reasons_explain_folder(view->reasons, name);
    if (strncmp(name, DROP_FOLDER_PREFIX, strlen(DROP_FOLDER_PREFIX)) == 0)
        add_ignored(view, name, REASON_SUBMITTING);
    else if (!view->workflow.recursive && (view->name[0] || !client_is_queue(client, name)))
        add_ignored(view, name, REASON_NOT_A_QUEUE);
    else if (!view->workflow.recursive)
        return;
    else if (names_ignored(client->ignore, name))
        add_ignored(view, name, REASON_IGNORED_NAME);
    else if (why.reported || names_refuse_folder(name))
        add_file(view, &view->ignored, name, why);
    else
        note_error(view->overview, AREA_IN, names_join(view->name, name).text,
                   browse_below(entry, see_arrival, view));
}

/* Beside its file, it is not worth a line. */
static void see_marker(struct queue_view *view, const struct browse_entry *entry, const char *name)
{
    struct path file = names_join("", entry->name);
    file.text[workflow_marked_size(&view->workflow, entry->name)] = '\0';
    if (fstatat(entry->folder_fd, file.text, &(struct stat){0}, AT_SYMLINK_NOFOLLOW) != 0)
        add_ignored(view, name, REASON_LONE_MARKER);
}

static void see_arrival(void *context, const struct browse_entry *entry)
{
    struct queue_view *view = context;
    struct path name = names_join(names_within_queue(entry->folder), entry->name);
    if (entry->is_folder)
        see_folder(view, entry, name.text);
    else if (workflow_marked_size(&view->workflow, entry->name))
        see_marker(view, entry, name.text);
    else if (names_ignored(view->overview->client->ignore, entry->name))
        add_ignored(view, name.text, REASON_IGNORED_NAME);
    else
        see_waiting_file(view, name.text);
}

static void see_done(void *context, const struct browse_entry *entry)
{
    struct queue_view *view = context;
    view->done += entry->kind == ENTRY_INPUT;
}

static void see_failed(void *context, const struct browse_entry *entry)
{
    struct queue_view *view = context;
    if (entry->kind != ENTRY_INPUT)
        return;
    view->failed++;
    struct label *errors = view->overview->errors;
    for (size_t i = LATEST_ERRORS; i-- > 0 && errors[i].id < entry->label.id;) {
        if (i + 1 < LATEST_ERRORS)
            errors[i + 1] = errors[i];
        errors[i] = entry->label;
    }
}

static struct group group_new(void)
{
    return (struct group){0, value_array(), value_array()};
}

/* Uses the group up. */
static void set_group(json_t *queue, json_t *files, const char *state, struct group *group,
                      size_t limit)
{
    value_set_count(queue, state, group->count);
    json_t *list = value_set(files, state, group->notable);
    for (size_t i = 0; i < json_array_size(group->others) && json_array_size(list) < limit; i++)
        value_append(list, json_incref(json_array_get(group->others, i)));
    json_decref(group->others);
}

static json_t *view_queue(struct overview *overview, const char *name)
{
    struct queue_view view = {
        .overview = overview,
        .name = name,
        .workflow = client_workflow(overview->client, name),
        .reasons = reasons_of_queue(overview->client, name, overview->has_daemon),
        .job_names = value_object(),
        .running = group_new(),
        .waiting = group_new(),
        .ignored = group_new(),
    };
    /* Against the flow, so that a job that moves meanwhile is never counted twice. */
    bool served = client_is_queue(overview->client, name);
    if (overview->with_finished) {
        read_folder(overview, AREA_FAILED, name, see_failed, &view);
        read_folder(overview, AREA_DONE, name, see_done, &view);
    }
    read_folder(overview, AREA_JOBS, name, see_job, &view);
    if (served)
        read_folder(overview, AREA_IN, name, see_arrival, &view);
    json_decref(view.job_names);

    json_t *queue = value_object(), *files = value_object();
    value_set_text(queue, "name", name);
    value_set(queue, "served", json_boolean(served));
    value_set(queue, "paused", json_boolean(view.reasons.paused));
    struct problem problem;
    bool usable = !served || diagnose_queue(overview->client->spool, name, &problem) == 0;
    SCOPED_BUFFER(unavailable);
    value_unescape(&unavailable,
                   value_get_text(json_object_get(view.reasons.snapshot, "problem"), "cause"));
    if (usable && unavailable.size > 0)
        problem_set(&problem, "the jobs of in/%s wait: %s", name, buffer_text(&unavailable));
    value_set(queue, "problem",
              usable && unavailable.size == 0 ? json_null() : value_text(problem.text));
    set_group(queue, files, "waiting", &view.waiting, overview->limit);
    set_group(queue, files, "running", &view.running, overview->limit);
    set_group(queue, files, "ignored", &view.ignored, overview->limit);
    value_set_count(queue, "done", view.done);
    value_set_count(queue, "failed", view.failed);
    value_set(queue, "files", files);
    if (served || view.running.count + view.done + view.failed > 0)
        return queue;
    json_decref(queue);
    return NULL;
}

static void see_queue(void *context, const struct browse_entry *entry)
{
    const struct overview *overview = context;
    if (entry->is_folder && manifest_name_valid(entry->name))
        value_append(overview->names, value_text(entry->name));
}

static int by_text(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* work/jobs/ has a folder for every queue that there has ever been. */
static json_t *view_queues(struct overview *overview)
{
    overview->names = value_array();
    value_append(overview->names, value_text(""));
    read_folder(overview, AREA_JOBS, "", see_queue, overview);
    size_t count = json_array_size(overview->names);
    const char **names = memory_resize(NULL, count, sizeof(char *));
    for (size_t i = 0; i < count; i++)
        names[i] = json_string_value(json_array_get(overview->names, i));
    qsort(names, count, sizeof(char *), by_text);

    json_t *queues = value_array();
    for (size_t i = 0; i < count; i++) {
        json_t *queue = view_queue(overview, names[i]);
        if (queue)
            value_append(queues, queue);
    }
    free(names);
    json_decref(overview->names);
    return queues;
}

/* The first line of the .err; or, if a consumer has taken that, what the daemon remembers. */
static json_t *find_message(const struct client *client, const struct label *label, const char *id)
{
    char start[MAX_MESSAGE] = "";
    SCOPED_FD file = browse_open_outcome(client->spool, label, names_outcome(label, true).text);
    const char *line = start;
    if (file >= 0 && io_read_at(file, start, sizeof start - 1, 0) > 0)
        start[strcspn(start, "\n")] = '\0';
    else
        line = value_get_text(value_find(json_object_get(client->snapshot, "errors"), "id", id),
                              "message");
    SCOPED_BUFFER(bytes); /* Escaped anew, since anyone may have written it. */
    return line[0] ? value_text(value_unescape(&bytes, line)) : json_null();
}

static json_t *view_errors(const struct overview *overview)
{
    json_t *errors = value_array();
    for (size_t i = 0; i < LATEST_ERRORS && overview->errors[i].id; i++) {
        const struct label *label = &overview->errors[i];
        json_t *error = value_append(errors, value_object());
        value_set_id(error, label->id);
        value_set_count(error, "time",
                        (uint64_t)browse_job_time(overview->client->spool, AREA_FAILED, label));
        value_set_text(error, "queue", label->queue);
        value_set_text(error, "name", label->name);
        value_set(error, "message",
                  find_message(overview->client, label, value_get_text(error, "id")));
    }
    return errors;
}

json_t *overview_take(const struct client *client, size_t limit, bool with_finished, bool *complete)
{
    pid_t pid;
    struct overview overview = {.client = client,
                                .has_daemon = spool_has_daemon(client->spool, &pid),
                                .with_finished = with_finished,
                                .complete = true,
                                .limit = limit};
    json_t *status = value_object();
    value_set_text(status, "spool", client->path);
    value_set(status, "disk_full", json_boolean(browse_disk_full(client->spool)));
    json_t *daemon = value_set(status, "daemon", value_object());
    value_set(daemon, "running", json_boolean(overview.has_daemon));
    value_set(daemon, "pid", pid > 0 ? json_integer(pid) : json_null());
    value_set(status, "queues", view_queues(&overview));
    value_set(status, "errors", view_errors(&overview));
    *complete = overview.complete;
    return status;
}
