#include "spoolctl/failures.h"

#include "base/io.h"
#include "base/memory.h"
#include "report/value.h"
#include "spool/browse.h"
#include "spool/ids.h"

#include <stdio.h>
#include <string.h>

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

static int by_id(const void *a, const void *b)
{
    return ids_compare(&((const struct failure *)a)->label.id,
                       &((const struct failure *)b)->label.id);
}

static struct failure *latest_named(const struct failures *failures, const char *name)
{
    struct table_node *entry = table_find(&failures->by_name, name);
    return entry ? CONTAINER_OF(entry, struct failure, entry) : NULL;
}

int failures_read(struct failures *failures, const struct spool *spool, const char *queue)
{
    int error = browse_tree(spool, AREA_FAILED, queue, add_input, failures);
    if (failures->count > 1)
        qsort(failures->items, failures->count, sizeof(struct failure), by_id);
    for (size_t i = 0; i < failures->count; i++) {
        struct failure *failure = &failures->items[i];
        failure->earlier = latest_named(failures, failure->label.name);
        if (failure->earlier)
            table_remove(&failures->by_name, &failure->earlier->entry);
        table_add(&failures->by_name, &failure->entry, failure->label.name);
    }
    return error;
}

/* In the order in which a job goes through them, so that one that moves is met further on. */
static const struct stage {
    enum area area;
    enum successor successor;
} stages[] = {
    {AREA_IN, SUCCESSOR_WAITING},
    {AREA_JOBS, SUCCESSOR_RUNNING},
    {AREA_DONE, SUCCESSOR_DONE},
    {AREA_FAILED, SUCCESSOR_FAILED},
};

struct search {
    const struct stage *stage;
    struct table latest; /* One queue's latest failure of each name. */
};

static void see_job(void *context, const struct browse_entry *entry)
{
    const struct search *search = context;
    bool waiting = search->stage->area == AREA_IN;
    if (waiting ? entry->is_folder : entry->kind == ENTRY_FOREIGN)
        return;
    struct label job =
        waiting ? names_label(NAMES_ID_END, "",
                              names_join(names_within_queue(entry->folder), entry->name).text)
                : entry->label;
    struct table_node *node = table_find(&search->latest, job.name);
    struct failure *failure = node ? CONTAINER_OF(node, struct failure, in_queue) : NULL;
    if (failure && failure->label.id < job.id)
        failure->successor = search->stage->successor;
}

/* Of the failures of one queue, which has none after `last`. */
static bool search_queue(struct failures *failures, struct failure *last, const struct spool *spool,
                         struct problem *problem)
{
    const char *queue = last->label.queue;
    struct search search = {0};
    for (size_t i = (size_t)(last - failures->items) + 1; i-- > 0;) {
        struct failure *failure = &failures->items[i];
        if (strcmp(failure->label.queue, queue) != 0)
            continue;
        if (table_find(&search.latest, failure->label.name)) {
            failure->successor = SUCCESSOR_FAILED;
            continue;
        }
        table_add(&search.latest, &failure->in_queue, failure->label.name);
        /* The result tells of a job whose input has been cleared out of done/. */
        SCOPED_FD out = spool_job_folder(spool, AREA_OUT, &failure->label);
        if (browse_outcome_id(out, names_outcome(&failure->label, false).text) > failure->label.id)
            failure->successor = SUCCESSOR_DONE;
    }

    int error = 0;
    for (size_t i = 0; i < COUNT_OF(stages) && !error; i++) {
        search.stage = &stages[i];
        error = browse_tree(spool, stages[i].area, queue, see_job, &search);
    }
    table_free(&search.latest);
    return !error || problem_set(problem, "cannot read %s/%s: %s",
                                 spool_area_name(search.stage->area), queue, strerror(-error));
}

bool failures_find_successors(struct failures *failures, const struct spool *spool,
                              struct problem *problem)
{
    /* A search leaves each of its queue's failures with a successor, or named in its table. */
    for (size_t i = failures->count; i-- > 0;) {
        struct failure *failure = &failures->items[i];
        if (!failure->successor && !failure->in_queue.name &&
            !search_queue(failures, failure, spool, problem))
            return false;
    }
    return true;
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
    if (names_parse(names_folder("any", name).text, names_base(name), &label) == ENTRY_INPUT &&
        label.id)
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

/* Any of its folders may be the queue's. */
static struct failure *find_path(const struct failures *failures, const char *path,
                                 struct problem *problem)
{
    for (const char *part = path, *slash; (slash = strchr(part, '/')); part = slash + 1) {
        struct file_name folder;
        snprintf(folder.text, sizeof folder.text, "%.*s", (int)(slash - part), part);
        struct failure *found = find_in_queue(failures, folder.text, slash + 1);
        if (!found && strcmp(folder.text, spool_area_name(AREA_FAILED)) == 0)
            found = find_in_queue(failures, "", slash + 1);
        if (found)
            return found;
    }
    return find_bare(failures, strncmp(path, "./", 2) == 0 ? path + 2 : path, problem);
}

struct failure *failures_find(const struct failures *failures, const char *word,
                              struct problem *problem)
{
    problem_set(problem, "no input of that name is in failed/; see 'spoolctl status'");
    SCOPED_BUFFER(path);
    struct failure *found = find_path(failures, word, problem);
    return found ? found : find_path(failures, value_unescape(&path, word), problem);
}
