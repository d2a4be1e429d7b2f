/* A walk lists a queue's folder and then, a batch at a time, each sub-folder that it meets. So a
 * large tree holds up no other work, and nothing is kept of a folder once it has been listed.
 *
 * A folder that an event announces is listed at once, with all below it: its files may have come
 * before its watch did. */
#include "core/scan.h"

#include "base/log.h"
#include "core/job.h"
#include "core/queue.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define MAX_LOGGED 100 /* Unusable sub-folders of one queue. */

/* After a slow walk the next one waits, so that walks get only a share of the time. Otherwise a
 * folder that takes longer than `rescan` to list would be listed for ever, and never served. */
#define SLOW_WALK 20 /* ms */
#define REST_PER_WALK 3
#define LONGEST_REST 30000 /* ms */
#define LONGER_IF_WATCHED 4

/* Files */

bool scan_accepts(struct queue *queue, const char *name)
{
    const struct workflow *workflow = &queue->config.workflow;
    if (queue->draining || workflow_marked_size(workflow, name) ||
        (!workflow->recursive && strchr(name, '/')))
        return false;
    if (!names_ignored(queue->core->ignore, name))
        return true;
    downloads_note(&queue->downloads, name);
    if (queue->walk.unfinished > 0)
        downloads_note(&queue->walk.downloads, name);
    return false;
}

/* The job that waits in in/ for the marker of this name, if it is one. */
static struct job *marked_job(const struct queue *queue, const char *name)
{
    size_t size = workflow_marked_size(&queue->config.workflow, name);
    if (size == 0)
        return NULL;
    struct path file = names_join("", name);
    file.text[size] = '\0';
    return job_find(queue, file.text);
}

void scan_file_event(struct queue *queue, const char *name, enum file_event event)
{
    struct job *job = queue_admit(queue, name);
    if (job)
        job_event(job, event);
    else if ((job = marked_job(queue, name)))
        job_event(job, FILE_TOUCHED);
}

static void see_file(struct queue *queue, const char *name)
{
    struct job *job = queue_admit(queue, name) ? NULL : marked_job(queue, name);
    if (job && job->state == JOB_BLOCKED)
        job_wake(job);
}

/* Nothing announces a file's going. */
static void recheck_if_unlisted(struct job *job)
{
    if (!job->id && !job->listed)
        job_recheck(job);
    job->listed = false;
}

/* Sub-folders */

static struct sub_folder *new_folder(const char *path)
{
    size_t size = strlen(path) + 1;
    struct sub_folder *folder = memory_zeroed(sizeof *folder + size);
    memcpy(folder->path, path, size);
    return folder;
}

static void forget_unusable(struct queue *queue, struct sub_folder *folder)
{
    table_remove(&queue->unusable, &folder->entry);
    free(folder->problem);
    free(folder);
    queue->core->changes++;
}

/* `problem` is NULL if the folder has none. */
static void note_unusable(struct queue *queue, const char *path, const char *problem)
{
    struct table_node *entry = table_find(&queue->unusable, path);
    struct sub_folder *folder = entry ? CONTAINER_OF(entry, struct sub_folder, entry) : NULL;
    if (folder && problem && strcmp(folder->problem, problem) == 0) {
        folder->seen = true;
        return;
    }
    if (folder)
        forget_unusable(queue, folder);
    if (!problem)
        return;
    if (queue->unusable.count < MAX_LOGGED)
        log_error("cannot take files from in/%s/%s: %s", queue->name, path, problem);
    folder = new_folder(path);
    folder->problem = memory_string(problem);
    folder->seen = true;
    table_add(&queue->unusable, &folder->entry, folder->path);
    queue->core->changes++;
}

static void forget_unseen(struct queue *queue)
{
    for (struct table_node *entry = table_next(&queue->unusable, NULL), *next; entry;
         entry = next) {
        struct sub_folder *folder = CONTAINER_OF(entry, struct sub_folder, entry);
        next = table_next(&queue->unusable, entry);
        if (folder->seen)
            folder->seen = false;
        else
            forget_unusable(queue, folder);
    }
}

static void see_folder(struct queue *queue, const char *path, bool announced)
{
    if (!queue->config.workflow.recursive || queue->draining ||
        names_leaves_folder(queue->core->ignore, path))
        return;
    const char *refusal = names_refuse_folder(path);
    if (refusal) {
        note_unusable(queue, path, refusal);
    } else if (!announced) {
        list_append(&queue->walk.folders, &new_folder(path)->link);
        queue->walk.unfinished++;
        queue->walk.descended = true;
    } else if (!table_find(&queue->announced_paths, path)) {
        struct sub_folder *folder = new_folder(path);
        list_append(&queue->announced, &folder->link);
        table_add(&queue->announced_paths, &folder->entry, folder->path);
        queue_activate(queue);
    }
}

void scan_folder_event(struct queue *queue, const char *path, enum file_event event)
{
    if (event != FILE_TOUCHED || table_find(&queue->unusable, path))
        see_folder(queue, path, true);
}

/* Walks */

void scan_again(struct queue *queue)
{
    /* Walks that take longer than `rescan` must still leave a gap. */
    if (queue->walk.unfinished == 0 && queue->core->now >= queue->rescans_resume)
        queue_want_scan(queue, true);
}

bool scan_is_due(const struct queue *queue)
{
    return queue->wants_scan || queue->walk.unfinished > 0 || !list_empty(&queue->announced);
}

static void add_scans(struct queue *queue, struct batch *batch, struct list *folders)
{
    bool announced = folders == &queue->announced;
    size_t count = 0;
    list_each (link, folders) {
        if (count++ == queue->core->budgets.folders)
            break;
        struct sub_folder *folder = CONTAINER_OF(link, struct sub_folder, link);
        char *path = memory_format("%s/%s", queue->name, folder->path);
        batch_add_scan(batch, (struct scan){.owner = queue, .path = path, .announced = announced});
        list_remove(link);
        if (announced)
            table_remove(&queue->announced_paths, &folder->entry);
        free(folder);
    }
}

void scan_begin(struct queue *queue, struct batch *batch)
{
    struct walk *walk = &queue->walk;
    if (queue->waiting == 0) /* The rest was for the sake of the files that waited. */
        queue->scans_resume = 0;
    if (queue->wants_scan && walk->unfinished == 0 && queue->core->now >= queue->scans_resume) {
        batch_add_scan(batch,
                       (struct scan){.owner = queue,
                                     .path = memory_string(queue->name),
                                     .making = queue->wants_folders || queue->folder_problem});
        queue->wants_scan = queue->wants_folders = false;
        *walk = (struct walk){.unfinished = 1, .began = queue->core->now};
        list_init(&walk->folders);
    }
    add_scans(queue, batch, &queue->announced);
    add_scans(queue, batch, &walk->folders);
}

static void rest_after_walk(struct queue *queue)
{
    const struct walk *walk = &queue->walk;
    int64_t now = queue->core->now, took = now - walk->began;
    /* Where watches are lacking, only a walk finds the files. */
    int64_t rest = walk->descended && walk->unwatched ? took : REST_PER_WALK * took;
    rest = rest < LONGEST_REST ? rest : LONGEST_REST;
    if (took >= SLOW_WALK && queue->waiting > 0)
        queue->scans_resume = now + rest;
    if (took >= SLOW_WALK && walk->descended)
        queue->rescans_resume =
            now + (walk->unwatched || walk->partial ? 1 : LONGER_IF_WATCHED) * rest;
}

static void end_walk(struct queue *queue)
{
    struct walk *walk = &queue->walk;
    if (!walk->partial) {
        struct downloads earlier = queue->downloads;
        queue->downloads = walk->downloads;
        walk->downloads = earlier;
    }
    downloads_clear(&walk->downloads);
    if (!walk->partial || walk->descended)
        queue_each_job(queue, recheck_if_unlisted);
    forget_unseen(queue);
    rest_after_walk(queue);

    /* An idle daemon keeps nothing of a past flood. */
    if (queue->names.count == 0)
        table_free(&queue->names);
    if (queue->announced_paths.count == 0)
        table_free(&queue->announced_paths);
    for (enum job_state state = 0; state < JOB_STATE_COUNT && queue->job_count == 0; state++)
        heap_free(&queue->jobs[state]);
}

static void note_folder_problem(struct queue *queue, const char *problem)
{
    if (strcmp(problem ? problem : "", queue->folder_problem ? queue->folder_problem : "") == 0)
        return;
    if (problem)
        log_error("%s", problem);
    free(queue->folder_problem);
    queue->folder_problem = problem ? memory_string(problem) : NULL;
    queue->core->changes++;
}

void scan_end(struct queue *queue, const struct scan *scan)
{
    const char *folder = names_within_queue(scan->path);
    /* A listing that broke off may have a download and lack its control file. */
    bool unusable = !scan->whole || (folder[0] && scan->problem), matters = !scan->whole;
    for (size_t i = 0; i < scan->listing.count; i++) {
        struct path name = names_join(folder, listing_name(&scan->listing, i));
        if (scan->listing.entries[i].is_folder)
            see_folder(queue, name.text, scan->announced);
        else if (unusable)
            matters |= scan_accepts(queue, name.text);
        else
            see_file(queue, name.text);
    }
    if (folder[0])
        note_unusable(queue, folder, matters ? scan->problem : NULL);
    else
        note_folder_problem(queue, scan->problem);

    bool unwatched = scan->watch < 0 && scan->watch != -ENOENT;
    if (unwatched && scan->announced)
        queue->rescans_resume = 0;
    if (scan->announced)
        return;
    queue->walk.partial |= !scan->whole;
    queue->walk.unwatched |= unwatched;
    if (--queue->walk.unfinished == 0)
        end_walk(queue);
}

void scan_free(struct queue *queue)
{
    list_splice_front(&queue->announced, &queue->walk.folders);
    list_each (link, &queue->announced)
        free(CONTAINER_OF(link, struct sub_folder, link));
    while (queue->unusable.count > 0)
        forget_unseen(queue);
    table_free(&queue->announced_paths);
    table_free(&queue->unusable);
    downloads_clear(&queue->walk.downloads);
    downloads_clear(&queue->downloads);
    free(queue->folder_problem);
}
