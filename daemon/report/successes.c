#include "report/successes.h"

#include "base/io.h"
#include "spool/browse.h"

#include <fcntl.h>
#include <sys/stat.h>

#define KEY "last_success"

static json_int_t solved(const json_t *queue)
{
    return value_get_count(json_object_get(queue, "outcomes"), "solved");
}

static json_t *queues_by_name(const json_t *snapshot)
{
    json_t *by_name = value_object();
    const json_t *queues = json_object_get(snapshot, "queues");
    for (size_t i = 0; i < json_array_size(queues); i++) {
        json_t *queue = json_array_get(queues, i);
        value_set(by_name, value_get_text(queue, "name"), json_incref(queue));
    }
    return by_name;
}

static void keep_latest(void *context, const struct browse_entry *entry)
{
    struct label *latest = context;
    if (entry->kind == ENTRY_INPUT && entry->label.id > latest->id)
        *latest = entry->label;
}

/* Returns `known`, or the time of a later job in done/. The folder's own time proves no success,
 * since clearing it out changes that too; and it says nothing of the sub-folders. */
static int64_t search_done(const struct spool *spool, const char *queue, bool recursive,
                           int64_t known)
{
    struct stat status;
    struct label latest = {0};
    SCOPED_FD done = spool_folder(spool, AREA_DONE, queue);
    if (fstat(done, &status) != 0 || (!recursive && status.st_mtime <= known) ||
        browse_tree(spool, AREA_DONE, queue, keep_latest, &latest) != 0)
        return known;
    int64_t found = browse_job_time(spool, AREA_DONE, &latest);
    return found > known ? found : known;
}

void successes_describe(json_t *snapshot, const json_t *earlier, const struct spool *spool,
                        int64_t now)
{
    json_t *left = earlier ? NULL : value_read_snapshot(spool);
    bool stopped = json_is_false(json_object_get(json_object_get(left, "daemon"), "running"));
    json_t *known = queues_by_name(earlier ? earlier : left);
    const json_t *queues = json_object_get(snapshot, "queues");
    for (size_t i = 0; i < json_array_size(queues); i++) {
        json_t *queue = json_array_get(queues, i);
        const char *name = value_get_text(queue, "name");
        const json_t *before = json_object_get(known, name);
        int64_t time = value_get_count(before, KEY);
        if (!json_object_get(before, KEY) || (!earlier && !stopped))
            time =
                search_done(spool, name, json_is_true(json_object_get(queue, "recursive")), time);
        else if (earlier && solved(queue) > solved(before))
            time = now;
        value_set_count(queue, KEY, (uint64_t)time);
    }
    json_decref(known);
    json_decref(left);
}
