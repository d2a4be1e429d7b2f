#include "spoolctl/failures.h"

#include "base/memory.h"
#include "report/value.h"
#include "spool/browse.h"

#include <string.h>

struct reading {
    struct failures *failures;
    const struct spool *spool;
    int error;
};

static void add_input(void *context, const struct browse_entry *entry)
{
    struct failures *failures = context;
    if (entry->kind != ENTRY_INPUT)
        return;
    if (failures->count == failures->capacity) {
        failures->capacity = 2 * failures->capacity + 16;
        failures->items =
            memory_resize(failures->items, failures->capacity, sizeof(struct failure));
    }
    failures->items[failures->count++] = (struct failure){.label = entry->label};
}

static void add_input_or_queue(void *context, const struct browse_entry *entry)
{
    struct reading *reading = context;
    add_input(reading->failures, entry);
    if (entry->is_folder && manifest_name_valid(entry->name) && !reading->error)
        reading->error =
            browse_folder(reading->spool, AREA_FAILED, entry->name, add_input, reading->failures);
}

static int by_id(const void *a, const void *b)
{
    uint64_t first = ((const struct failure *)a)->label.id;
    uint64_t second = ((const struct failure *)b)->label.id;
    return (first > second) - (first < second);
}

static struct failure *latest_named(const struct failures *failures, const char *name)
{
    struct table_node *entry = table_find(&failures->by_name, name);
    return entry ? CONTAINER_OF(entry, struct failure, entry) : NULL;
}

int failures_read(struct failures *failures, const struct spool *spool)
{
    struct reading reading = {failures, spool, 0};
    int error = browse_folder(spool, AREA_FAILED, "", add_input_or_queue, &reading);
    if (failures->count > 1)
        qsort(failures->items, failures->count, sizeof(struct failure), by_id);
    for (size_t i = 0; i < failures->count; i++) {
        struct failure *failure = &failures->items[i];
        failure->earlier = latest_named(failures, failure->label.name);
        if (failure->earlier)
            table_remove(&failures->by_name, &failure->earlier->entry);
        table_add(&failures->by_name, &failure->entry, failure->label.name);
    }
    return error ? error : reading.error;
}

void failures_free(struct failures *failures)
{
    free(failures->items);
    table_free(&failures->by_name);
}

/* `queue` is NULL for any, and `id` 0 for the latest. */
static struct failure *first_match(struct failure *failure, const char *queue, uint64_t id)
{
    while (failure &&
           ((queue && strcmp(failure->label.queue, queue) != 0) || (id && failure->label.id != id)))
        failure = failure->earlier;
    return failure;
}

static struct failure *find_in_queue(const struct failures *failures, const char *queue,
                                     const char *name)
{
    struct label label;
    struct failure *found = NULL;
    if (names_parse("", name, &label) == ENTRY_INPUT && label.id)
        found = first_match(latest_named(failures, label.name), queue, label.id);
    return found ? found : first_match(latest_named(failures, name), queue, 0);
}

/* A bare name means in/ itself if it failed there, and otherwise the one queue where it did. */
static struct failure *find_bare(const struct failures *failures, const char *name,
                                 struct problem *problem)
{
    struct failure *found = find_in_queue(failures, "", name);
    if (found)
        return found;
    found = find_in_queue(failures, NULL, name);
    if (!found || strcmp(found->label.name, name) != 0)
        return found;
    for (const struct failure *other = found->earlier; other; other = other->earlier) {
        if (strcmp(other->label.queue, found->label.queue) != 0) {
            problem_set(problem, "it failed in several queues; say which, as in %s/%s or %s/%s",
                        found->label.queue, name, other->label.queue, name);
            return NULL;
        }
    }
    return found;
}

/* Cuts `path` up. */
static struct failure *find_path(const struct failures *failures, char *path,
                                 struct problem *problem)
{
    char *slash = strrchr(path, '/');
    if (!slash)
        return find_bare(failures, path, problem);
    *slash = '\0';
    const char *folder = basename(path);
    struct failure *found = find_in_queue(failures, folder, slash + 1);
    if (found)
        return found;
    if (strcmp(folder, spool_area_name(AREA_FAILED)) == 0)
        return find_in_queue(failures, "", slash + 1);
    return strcmp(folder, ".") == 0 ? find_bare(failures, slash + 1, problem) : NULL;
}

struct failure *failures_find(const struct failures *failures, const char *word,
                              struct problem *problem)
{
    problem_set(problem, "no input of that name is in failed/; see 'spoolctl status'");
    SCOPED_BUFFER(path);
    buffer_add_text(&path, word);
    struct failure *found = find_path(failures, buffer_text(&path), problem);
    if (found)
        return found;
    value_unescape(&path, word);
    return find_path(failures, buffer_text(&path), problem);
}
