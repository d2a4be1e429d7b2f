#include "scans.h"

#include "batches.h"
#include "controls.h"
#include "core/job.h"
#include "core/queue.h"
#include "core/scan.h"
#include "ledger.h"
#include "lines.h"
#include "loop.h"
#include "story.h"
#include "watch.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#define MAX_FOLDERS 10 /* Of one queue. */

struct folder {
    char path[32];
    bool announced;  /* It is yet to be listed for an event, */
    unsigned walked; /* and so many times for the walk. */
    char problem[128];
    bool seen; /* With that problem, since the last walk ended. */
};

/* What a queue owes. */
static struct plan {
    const struct queue *queue;
    int64_t rests_until, rescans_from;
    size_t unfinished; /* Folders of its walk. */
    int64_t began;
    bool descended, partial, unwatched;
    bool wanted, making; /* Its next walk. */
    struct folder folders[MAX_FOLDERS];
    size_t folder_count;
} plans[MAX_QUEUES];

static int64_t next_rescan;

#define plan_each_folder(name, plan)               \
    for (struct folder * (name) = (plan)->folders; \
         (name) < (plan)->folders + (plan)->folder_count; (name)++)

void scans_reset(void)
{
    for (size_t i = 0; i < MAX_QUEUES; i++)
        plans[i].queue = NULL;
}

static struct plan *plan_of(const struct queue *queue)
{
    struct plan *plan = &plans[loop_number(queue)];
    if (!plan->queue)
        *plan = (struct plan){.queue = queue};
    return plan;
}

static struct folder *folder_of(struct plan *plan, const char *path)
{
    plan_each_folder (folder, plan)
        if (strcmp(folder->path, path) == 0)
            return folder;
    REQUIRE(plan->folder_count < MAX_FOLDERS && path[0] &&
                strlen(path) < sizeof plan->folders->path,
            "the core makes up the folder '%s'", path);
    struct folder *folder = &plan->folders[plan->folder_count++];
    *folder = (struct folder){0};
    memcpy(folder->path, path, strlen(path));
    return folder;
}

/* What makes a scan due */

static void want(const struct queue *queue, bool making)
{
    plan_of(queue)->wanted = !queue->draining;
    plan_of(queue)->making |= making && !queue->draining;
}

void scans_want_examined(const struct queue *queue)
{
    want(queue, true);
}

void scans_want_all(void)
{
    controls_want_scan();
    for (size_t i = 0; i < loop.core->queue_count; i++)
        want(loop.core->queues[i], false);
}

void scans_on_settings(void)
{
    for (size_t i = 0; i < loop.core->queue_count; i++)
        want(loop.core->queues[i], true);
    next_rescan = loop.now + loop.config->settings->rescan;
}

void scans_on_tick(void)
{
    if (loop.now < next_rescan)
        return;
    next_rescan = loop.now + loop.config->settings->rescan;
    controls_want_scan();
    for (size_t i = 0; i < loop.core->queue_count; i++) {
        const struct plan *plan = plan_of(loop.core->queues[i]);
        STORY_MEETS(plan->unfinished == 0, loop.now >= plan->rescans_from,
                    loop.now > plan->rescans_from);
        if (plan->unfinished == 0 && loop.now >= plan->rescans_from)
            want(plan->queue, true);
    }
}

/* `problem` may be NULL. Each is logged when it is new. */
static void set_problem(struct plan *plan, const char *path, const char *problem)
{
    struct folder *folder = folder_of(plan, path);
    if (problem && strcmp(problem, folder->problem) != 0)
        lines_expect(LEVEL_ERROR, "cannot take files from in/%s/%s: %s", plan->queue->name, path,
                     problem);
    snprintf(folder->problem, sizeof folder->problem, "%s", problem ? problem : "");
    folder->seen = true;
}

static void meet_folder(struct plan *plan, const char *path, bool announced)
{
    if (!plan->queue->config.workflow.recursive || plan->queue->draining ||
        names_leaves_folder(loop.config->settings->ignore, path))
        return;
    if (names_refuse_folder(path)) {
        set_problem(plan, path, names_refuse_folder(path));
    } else if (announced) {
        folder_of(plan, path)->announced = true;
    } else {
        folder_of(plan, path)->walked++;
        plan->unfinished++;
        plan->descended = true;
    }
}

/* A change of mode matters only to a folder that could not be used. */
void scans_on_folder_event(const char *folder, const char *name, enum file_event event)
{
    struct path path = names_join(folder, name);
    char *below = strchrnul(path.text, '/');
    if (*below)
        *below++ = '\0';
    const struct queue *queue = queue_find(loop.core, path.text);
    if (queue && *below && (event != FILE_TOUCHED || folder_of(plan_of(queue), below)->problem[0]))
        meet_folder(plan_of(queue), below, true);
    else if (queue && !*below && event != FILE_TOUCHED)
        want(queue, false);
}

/* Going out */

static void check_share(struct plan *plan, const struct batch *batch, size_t first, bool announced)
{
    size_t taken = 0, left = 0;
    for (size_t i = first; i < batch->scan_count; i++) {
        const struct scan *scan = &batch->scans[i];
        if (scan->announced != announced)
            continue;
        struct folder *folder = folder_of(plan, names_within_queue(scan->path));
        REQUIRE((announced ? folder->announced : folder->walked > 0) &&
                    strcmp(scan->path, names_join(plan->queue->name, folder->path).text) == 0,
                "%s is scanned for no reason", scan->path);
        folder->announced &= !announced;
        folder->walked -= !announced;
        taken++;
    }
    plan_each_folder (folder, plan)
        left += announced ? folder->announced : folder->walked;
    size_t most = loop.core->budgets.folders;
    REQUIRE(taken == most || (taken < most && left == 0),
            "'%s' scans more or fewer sub-folders than its share", plan->queue->name);
}

WATCH(void, scan_begin, (struct queue * queue, struct batch *batch))
{
    struct plan *plan = plan_of(queue);
    size_t first = batch->scan_count;
    batches_on_share(queue, batch);
    plan->rests_until = queue->waiting > 0 ? plan->rests_until : 0;
    REAL(scan_begin)(queue, batch);

    bool starts = batch->scan_count > first && strcmp(batch->scans[first].path, queue->name) == 0;
    REQUIRE(starts == (plan->wanted && plan->unfinished == 0 && loop.now >= plan->rests_until),
            "'%s' is %s", queue->name, starts ? "scanned too soon" : "not scanned when it is due");
    if (starts) {
        REQUIRE(batch->scans[first++].making == (plan->making || queue->folder_problem),
                "the folders of '%s' are examined, or not, at the wrong scan", queue->name);
        plan->wanted = plan->making = plan->descended = plan->partial = plan->unwatched = false;
        plan->unfinished = 1;
        plan->began = loop.now;
    }
    check_share(plan, batch, first, true);
    check_share(plan, batch, first, false);
}

/* Coming back */

/* A walk of 20 ms or more is followed by a rest: three times as long, or as long if only walks can
 * find the files of a tree. A tree that is all watched needs no rescan for four such rests. */
static void end_walk(struct plan *plan)
{
    int64_t took = loop.now - plan->began;
    int64_t rest = (plan->descended && plan->unwatched ? 1 : 3) * took;
    STORY_MEETS(took == 20, took > 20, rest > 30000, plan->descended, plan->partial,
                plan->unwatched, plan->queue->waiting > 0);
    rest = rest > 30000 ? 30000 : rest;
    if (took >= 20 && plan->queue->waiting > 0)
        plan->rests_until = loop.now + rest;
    if (took >= 20 && plan->descended)
        plan->rescans_from = loop.now + (plan->unwatched || plan->partial ? rest : 4 * rest);
    plan_each_folder (folder, plan) {
        if (!folder->seen)
            folder->problem[0] = '\0';
        folder->seen = false;
    }
}

bool scans_would_take(const struct queue *queue, const char *name)
{
    const struct workflow *workflow = &queue->config.workflow;
    return !queue->draining && !workflow_marked_size(workflow, name) &&
           (workflow->recursive || !strchr(name, '/')) &&
           !names_ignored(loop.config->settings->ignore, name);
}

static bool is_usable(const struct scan *scan)
{
    return scan->whole && !(scan->problem && strchr(scan->path, '/'));
}

/* A folder that was listed is unusable only if it has a file that would be a job. */
static void take_scan(struct plan *plan, const struct scan *scan)
{
    const char *folder = names_within_queue(scan->path);
    bool matters = !scan->whole;
    for (size_t i = 0; i < scan->listing.count; i++) {
        struct path name = names_join(folder, listing_name(&scan->listing, i));
        if (scan->listing.entries[i].is_folder)
            meet_folder(plan, name.text, scan->announced);
        else
            matters |= scans_would_take(plan->queue, name.text);
    }
    if (folder[0])
        set_problem(plan, folder, matters ? scan->problem : NULL);

    bool unwatched = scan->watch < 0 && scan->watch != -ENOENT;
    STORY_MEETS(scan->announced, unwatched, scan->whole, scan->problem != NULL, matters,
                plan->rescans_from > 0);
    if (scan->announced) {
        plan->rescans_from = unwatched ? 0 : plan->rescans_from;
        return;
    }
    plan->partial |= !scan->whole;
    plan->unwatched |= unwatched;
    if (--plan->unfinished == 0)
        end_walk(plan);
}

static bool is_same_text(const char *one, const char *other)
{
    return one && other ? strcmp(one, other) == 0 : one == other;
}

/* Each file of a usable folder has a job now, and no other has got one. */
static void check_listed(const struct queue *queue, const struct scan *scan, size_t waiting)
{
    REQUIRE(is_usable(scan) || queue->waiting == waiting,
            "a file is taken from %s, which is unusable", scan->path);
    for (size_t i = 0; i < scan->listing.count && is_usable(scan); i++) {
        struct path name =
            names_join(names_within_queue(scan->path), listing_name(&scan->listing, i));
        if (scan->listing.entries[i].is_folder)
            continue;
        REQUIRE(!scans_would_take(queue, name.text) || job_find(queue, name.text),
                "%s is listed, and gets no job", name.text);
        size_t marked = workflow_marked_size(&queue->config.workflow, name.text);
        name.text[marked] = '\0';
        const struct job *job = job_find(queue, name.text);
        REQUIRE(!job || job->state != JOB_BLOCKED, "the marker of %s is listed, and it sleeps on",
                name.text);
    }
}

/* The files that wait in a queue's folders, before a scan is taken in. */
struct roll {
    struct {
        const struct job *job;
        enum job_state state;
        bool dirty, listed, has_controls;
    } files[2 * COUNT_OF(ledger.uploads)];
    size_t count;
};

static bool lists(const struct scan *scan, const char *name)
{
    for (size_t i = 0; i < scan->listing.count && is_usable(scan); i++)
        if (!scan->listing.entries[i].is_folder &&
            strcmp(names_base(name), listing_name(&scan->listing, i)) == 0)
            return strcmp(name,
                          names_join(names_within_queue(scan->path), names_base(name)).text) == 0;
    return false;
}

static void call_roll(struct roll *roll, const struct queue *home, const struct scan *scan)
{
    roll->count = 0;
    for (struct table_node *entry = NULL; (entry = table_next(&home->names, entry));) {
        const struct job *job = job_find(home, CONTAINER_OF(entry, struct job, entry)->name);
        if (!job)
            continue;
        roll->files[roll->count].job = job;
        roll->files[roll->count].state = job->state;
        roll->files[roll->count].dirty = job->dirty;
        roll->files[roll->count].listed =
            lists(scan, job->name) ? plan_of(home)->unfinished > 0 : job->listed;
        roll->files[roll->count++].has_controls = downloads_find(&home->downloads, job->name);
    }
}

/* At the end of a walk, the files that it has not met are checked, and no others. One that could
 * not list the queue's own folder has met too few to tell. */
static void check_roll(const struct roll *roll, const struct plan *plan, const struct scan *scan)
{
    bool tells = !scan->announced && plan->unfinished == 0 && (!plan->partial || plan->descended);
    for (size_t i = 0; i < roll->count; i++) {
        const struct job *job = roll->files[i].job;
        bool is_left = job->dirty == roll->files[i].dirty &&
                       (job->state == roll->files[i].state || roll->files[i].state == JOB_BLOCKED);
        REQUIRE(tells && !roll->files[i].listed ? job->dirty || job->state == JOB_NEW : is_left,
                "a walk is wrong about whether %s may have gone", job->name);
        REQUIRE(job->listed == (roll->files[i].listed && !tells),
                "a walk is wrong about having met %s", job->name);
        REQUIRE(!plan->partial || !roll->files[i].has_controls ||
                    downloads_find(&plan->queue->downloads, job->name),
                "a walk that broke off forgets that %s is a download", job->name);
    }
}

WATCH(void, scan_end, (struct queue * queue, const struct scan *scan))
{
    bool is_top = !strchr(scan->path, '/');
    size_t waiting = queue->waiting;
    if (is_top && scan->problem && !is_same_text(scan->problem, queue->folder_problem))
        lines_expect(LEVEL_ERROR, "%s", scan->problem);
    struct roll roll;
    call_roll(&roll, queue, scan);
    REAL(scan_end)(queue, scan);
    take_scan(plan_of(queue), scan);
    check_listed(queue, scan, waiting);
    check_roll(&roll, plan_of(queue), scan);
    REQUIRE(!is_top || is_same_text(scan->problem, queue->folder_problem),
            "the status is wrong about the folders of '%s'", queue->name);
    REQUIRE(scan->announced || plan_of(queue)->unfinished > 0 || queue->job_count > 0 ||
                queue->jobs[JOB_NEW].capacity + queue->jobs[JOB_SOLVED].capacity == 0,
            "'%s' is idle, and keeps the memory of past jobs", queue->name);
}

/* After a turn */

static void check_plan(struct plan *plan)
{
    const struct queue *queue = plan->queue;
    bool is_due = plan->wanted || plan->unfinished > 0;
    size_t unusable = 0;
    plan_each_folder (folder, plan) {
        const struct table_node *entry = table_find(&queue->unusable, folder->path);
        REQUIRE(strcmp(entry ? CONTAINER_OF(entry, struct sub_folder, entry)->problem : "",
                       folder->problem) == 0,
                "the status is wrong about %s/%s", queue->name, folder->path);
        unusable += entry != NULL;
        is_due |= folder->announced;
    }
    REQUIRE(unusable == queue->unusable.count, "'%s' has an unusable folder too many", queue->name);
    REQUIRE(scan_is_due(queue) == is_due && (!is_due || !list_empty(&queue->link)),
            "'%s' forgets a scan, or makes one up", queue->name);
    REQUIRE(queue->scans_resume == plan->rests_until && queue->rescans_resume == plan->rescans_from,
            "'%s' rests for the wrong time after a walk", queue->name);
    REQUIRE(!plan->wanted || plan->rests_until <= loop.now || loop.deadline <= plan->rests_until ||
                loop.stopped,
            "the daemon sleeps beyond the rest of '%s'", queue->name);
}

void scans_check(void)
{
    for (size_t i = 0; i < loop.core->queue_count; i++)
        check_plan(plan_of(loop.core->queues[i]));
    REQUIRE(loop.core->next_scan == next_rescan && (loop.deadline <= next_rescan || loop.stopped),
            "the next rescan is not when 'rescan' says");
}
