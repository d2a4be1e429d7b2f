#include "report/backlog.h"

#include <string.h>
#include <time.h>

/* Of each heap. Its front holds the files that are oldest, or are due first. */
#define MAX_EXAMINED 2048
#define MAX_LISTED 100 /* In each list of each queue. */

struct backlog {
    const struct scheduler *scheduler;
    json_t *queues;
    int64_t now; /* µs since 1970 */
};

struct part {
    json_t *files, *postponed;
    size_t running, postponed_count;
    int64_t oldest; /* µs since 1970 */
};

static void list_file(struct part *part, const struct arrival *arrival, const char *reason)
{
    if (json_array_size(part->files) == MAX_LISTED)
        return;
    json_t *file = value_append(part->files, value_object());
    value_set_text(file, "name", arrival->name);
    value_set_text(file, "reason", reason);
    if (arrival->obstacle == OBSTACLE_STUCK)
        value_set_text(file, "cause", strerror(-arrival->error));
}

static void examine(struct part *part, const struct heap *heap, bool obstructed)
{
    for (size_t i = 0; i < heap->count && i < MAX_EXAMINED; i++) {
        const struct arrival *arrival = CONTAINER_OF(heap->nodes[i], struct arrival, node);
        if ((arrival->obstacle != OBSTACLE_NONE) != obstructed)
            continue;
        /* The time of change, since a file that is moved in keeps its time of modification. */
        int64_t arrived = arrival->stamp.changed / 1000;
        if (arrived > 0 && arrived < part->oldest)
            part->oldest = arrived;
        if (obstructed)
            list_file(part, arrival,
                      arrival->obstacle == OBSTACLE_WRITER     ? "writer"
                      : arrival->obstacle == OBSTACLE_DOWNLOAD ? "downloading"
                                                               : "stuck");
        else if (arrival->state == ARRIVAL_WAITING)
            list_file(part, arrival, "settling");
    }
}

/* The scheduler's pace keeps this list short, however many files wait. */
static void examine_jobs(struct part *part, const struct list *jobs, const char *queue)
{
    list_each (link, jobs) {
        const struct job *job = CONTAINER_OF(link, struct job, link);
        const struct label *label = job_label(job);
        if (strcmp(label->queue, queue) != 0)
            continue;
        part->running++;
        if ((int64_t)label->id < part->oldest)
            part->oldest = (int64_t)label->id;
        if (job->stage != STAGE_POSTPONED || !job->setback || part->postponed_count++ >= MAX_LISTED)
            continue;
        json_t *entry = value_append(part->postponed, value_object());
        value_set_id(entry, label->id);
        value_set_text(entry, "cause", job->setback);
    }
}

/* The intake's order changes with every turn, and would make each snapshot look like news. */
static json_t *insert_by_name(json_t *queues, const char *name)
{
    size_t at = json_array_size(queues);
    while (at > 0 && strcmp(value_get_text(json_array_get(queues, at - 1), "name"), name) > 0)
        at--;
    json_t *queue = value_object();
    value_set_text(queue, "name", name);
    return memory_checked(json_array_insert_new(queues, at, queue) == 0 ? queue : NULL);
}

static void describe_queue(void *context, const char *name, const struct arrivals *arrivals)
{
    const struct backlog *backlog = context;
    struct part part = {.files = value_array(), .postponed = value_array(), .oldest = backlog->now};
    /* Files with an obstacle come first, so that a flood of others cannot crowd them out. */
    for (int obstructed = 1; obstructed >= 0; obstructed--) {
        examine(&part, &arrivals->waiting, obstructed);
        examine(&part, &arrivals->ready, obstructed);
    }
    examine_jobs(&part, scheduler_jobs(backlog->scheduler), name);

    json_t *queue = insert_by_name(backlog->queues, name);
    value_set_count(queue, "waiting", arrivals->table.count - arrivals->counts[ARRIVAL_ABSENT]);
    value_set_count(queue, "running", part.running);
    value_set_count(queue, "blocked", arrivals->obstructed + part.postponed_count);
    value_set(queue, "oldest_seconds", json_real((double)(backlog->now - part.oldest) / 1e6));
    value_set(queue, "files", part.files);
    value_set(
        queue, "all_files",
        json_boolean(json_array_size(part.files) == arrivals->obstructed + arrivals->settling));
    value_set(queue, "postponed", part.postponed);
}

json_t *backlog_describe(const struct scheduler *scheduler)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    struct backlog backlog = {scheduler, value_array(), now.tv_sec * 1000000 + now.tv_nsec / 1000};
    intake_visit(scheduler_intake(scheduler), describe_queue, &backlog);
    return backlog.queues;
}
