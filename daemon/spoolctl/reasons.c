#include "spoolctl/reasons.h"

#include "base/escape.h"
#include "base/quantity.h"
#include "spool/browse.h"
#include "spool/requests.h"

#include <string.h>

struct reasons reasons_of_queue(const struct client *client, const char *queue, bool has_daemon)
{
    const json_t *snapshot = client_queue(client, queue);
    if (!snapshot)
        snapshot = value_find(json_object_get(client->snapshot, "draining"), "name", queue);
    struct requests requests = {0};
    bool paused = requests_read(client->spool, &requests) == 0 && requests_pause(&requests, queue);
    requests_free(&requests);
    return (struct reasons){has_daemon, paused, has_daemon ? snapshot : NULL};
}

struct explanation reasons_explain_file(struct reasons reasons, const char *name, bool behind)
{
    SCOPED_BUFFER(escaped);
    escape_text(&escaped, name);
    const json_t *reported =
        value_find(json_object_get(reasons.snapshot, "files"), "name", buffer_text(&escaped));
    enum reason reason = REASON_PENDING;
    if (!reasons.has_daemon)
        reason = REASON_NO_DAEMON;
    else if (!reported && (reported = json_object_get(reasons.snapshot, "problem")))
        reason = REASON_UNAVAILABLE;
    else if (reported)
        reason = reason_from_word(value_get_text(reported, "reason"));
    else if (reasons.paused)
        reason = REASON_PAUSED;
    else if (behind)
        reason = REASON_BEHIND;
    else if (json_is_true(json_object_get(reasons.snapshot, "held_back")))
        reason = REASON_NEXT_FULL;
    else if (json_is_true(json_object_get(reasons.snapshot, "all_files")))
        reason = REASON_QUEUED;
    return (struct explanation){reason, reported};
}

struct explanation reasons_explain_folder(struct reasons reasons, const char *name)
{
    SCOPED_BUFFER(escaped);
    escape_text(&escaped, name);
    const json_t *folders = json_object_get(reasons.snapshot, "folders");
    return (struct explanation){REASON_UNUSABLE_FOLDER,
                                value_find(folders, "name", buffer_text(&escaped))};
}

struct explanation reasons_explain_job(struct reasons reasons, uint64_t id)
{
    json_t *job = value_object();
    value_set_id(job, id);
    const json_t *reported =
        value_find(json_object_get(reasons.snapshot, "postponed"), "id", value_get_text(job, "id"));
    json_decref(job);
    reported = reported ? reported : json_object_get(reasons.snapshot, "problem");
    bool paused = reason_from_word(value_get_text(reported, "reason")) == REASON_PAUSED;
    enum reason reason = !reasons.has_daemon ? REASON_INTERRUPTED
                         : paused            ? REASON_PAUSED
                         : reported          ? REASON_POSTPONED
                                             : REASON_CLAIMED;
    return (struct explanation){reason, reported};
}

void reasons_describe(struct buffer *to, struct explanation explanation)
{
    SCOPED_BUFFER(cause);
    value_unescape(&cause, value_get_text(explanation.reported, "cause"));
    buffer_format(to, "%s%s%s", reason_sentence(explanation.reason), cause.size > 0 ? ": " : "",
                  buffer_text(&cause));
    json_int_t until = value_get_count(explanation.reported, "until");
    if (until)
        buffer_format(to, ", until %s", quantity_show_time(until).text);
    if (explanation.reason == REASON_RESUME_WAIT)
        buffer_add_text(to, "; to avoid this wait, write it under another name and rename it, use "
                            "'spoolctl submit', or lower 'resume_wait'");
}

struct search {
    const char *name;
    bool found;
};

static void see_job(void *context, const struct browse_entry *entry)
{
    struct search *search = context;
    search->found |= entry->kind != ENTRY_FOREIGN && strcmp(entry->label.name, search->name) == 0;
}

static bool is_behind(const struct client *client, const struct label *file)
{
    struct search search = {file->name, false};
    return browse_folder(client->spool, AREA_JOBS, names_folder(file->queue, file->name).text,
                         see_job, &search) == 0 &&
           search.found;
}

enum reason reasons_describe_job(struct buffer *to, const struct client *client,
                                 const struct label *job)
{
    struct reasons reasons = reasons_of_queue(client, job->queue, client_has_daemon(client));
    struct explanation why = job->id
                                 ? reasons_explain_job(reasons, job->id)
                                 : reasons_explain_file(reasons, job->name, is_behind(client, job));
    reasons_describe(to, why);
    return why.reason;
}
