#include "status.h"

#include "batches.h"
#include "core/scan.h"
#include "loop.h"
#include "scans.h"
#include "story.h"

#include <string.h>

#define TRIES 5 /* After so many, --once gives up. */

/* The snapshot */

/* REASON_QUEUED if the snapshot must not have it. */
static struct waiter waiter_for(const struct job *job, int64_t time)
{
    struct waiter waiter = {job->name, job->id, job->obstacle, NULL, 0};
    if (job->state == JOB_SETTLING) {
        waiter.reason = job->resumable ? REASON_RESUME_WAIT : REASON_SETTLING;
        waiter.until = time + (job->node.key - loop.now);
    } else if (job->obstacle == REASON_MARKER) {
        waiter.cause = job->home->config.workflow.marker;
    } else if (job->obstacle != REASON_QUEUED) {
        bool has_cause = job->obstacle == REASON_STUCK || job->obstacle == REASON_CHECKSUM;
        waiter.cause = has_cause ? job->cause : NULL;
    } else if (job->state == JOB_UNHASHED || job->state == JOB_HASHING) {
        waiter.reason = REASON_VERIFYING;
    } else if (job->state == JOB_READY && job->queue->paused &&
               (job->id || job->queue->name[0] == '/')) {
        waiter.reason = REASON_PAUSED;
    }
    return waiter;
}

static bool has_waiter(const struct queue_snapshot *part, struct waiter right)
{
    for (size_t i = 0; i < part->waiter_count; i++)
        if (part->waiters[i].name == right.name)
            return part->waiters[i].id == right.id && part->waiters[i].reason == right.reason &&
                   part->waiters[i].cause == right.cause && part->waiters[i].until == right.until;
    return right.reason == REASON_QUEUED;
}

static int64_t age_of(const struct job *job, int64_t time)
{
    if (job->id)
        return loop.now - job->claimed_at;
    return job->stamp.changed ? time - job->stamp.changed / 1000000 : 0;
}

static void check_jobs(const struct queue_snapshot *part, const struct queue *home, int64_t time)
{
    size_t waiters = 0;
    int64_t oldest = 0;
    for (struct table_node *entry = NULL; (entry = table_next(&home->names, entry));) {
        for (struct job *job = CONTAINER_OF(entry, struct job, entry); job; job = job->successor) {
            struct waiter waiter = waiter_for(job, time);
            REQUIRE(has_waiter(part, waiter), "the status is wrong about why %s waits", job->name);
            waiters += waiter.reason != REASON_QUEUED;
            oldest = age_of(job, time) > oldest ? age_of(job, time) : oldest;
        }
    }
    REQUIRE(part->waiter_count == waiters && part->oldest == oldest &&
                part->held_back == batches_is_held_back(home) && part->served == !home->draining,
            "the status is wrong about the jobs of '%s'", home->name);
}

static void check_folders(const struct queue_snapshot *part, const struct queue *queue)
{
    REQUIRE(part->folder_count == queue->unusable.count, "the status lacks a folder of '%s'",
            queue->name);
    for (size_t i = 0; i < part->folder_count; i++) {
        const struct waiter *told = &part->folders[i];
        const struct table_node *entry = table_find(&queue->unusable, told->name);
        REQUIRE(entry && told->cause == CONTAINER_OF(entry, struct sub_folder, entry)->problem &&
                    told->reason == REASON_UNUSABLE_FOLDER,
                "the status is wrong about %s", told->name);
    }
}

/* A queue that backs off holds up the files that have had no try of their own. */
static size_t count_blocked(const struct queue_snapshot *part, const struct queue *queue)
{
    size_t folders = part->served ? part->folder_count + (queue->folder_problem != NULL) : 0;
    return folders +
           (part->blocked == 0 && queue->backoffs ? queue_count(queue, JOB_READY) : part->blocked);
}

void status_check(const struct snapshot *snapshot)
{
    const struct core *core = loop.core;
    size_t blocked = core->control.error != 0 && !core->control.known;
    REQUIRE(snapshot->queue_count == core->queue_count, "the status lacks a queue");
    for (size_t i = 0; i < core->queue_count; i++) {
        check_jobs(&snapshot->queues[i], core->queues[i], snapshot->time);
        check_folders(&snapshot->queues[i], core->queues[i]);
        blocked += count_blocked(&snapshot->queues[i], core->queues[i]);
    }
    REQUIRE(core_stats(core).blocked == blocked, "the core miscounts what is blocked");
}

/* --once */

static bool is_given_up(const struct job *job)
{
    const struct queue *queue = job->queue;
    enum job_state state = job->state;
    bool needs_claim = state == JOB_READY || state == JOB_CLAIMING || state >= JOB_BLOCKED;
    return job->retries >= TRIES || (needs_claim && queue->backoffs >= TRIES) ||
           state == JOB_BEHIND || (state == JOB_SETTLED && batches_is_held(queue)) ||
           (state == JOB_READY && batches_refuses(queue_first(queue, JOB_READY)));
}

static bool has_work(const struct core *core)
{
    const struct batch *intake = &core->lanes[LANE_INTAKE].batch;
    bool has_any =
        intake->scan_count > 0 || core->lanes[LANE_LARGE_RESULTS].batch.expiry ||
        (core->control.error == 0 && (intake->requests.wanted || core->control.wants_scan));
    for (size_t i = 0; i < core->queue_count; i++) {
        has_any |= scan_is_due(core->queues[i]);
        loop_each_job (job, core->queues[i])
            has_any |= !is_given_up(job);
    }
    return has_any;
}

enum core_progress status_finish(void)
{
    struct core *core = loop.core;
    enum core_progress due = has_work(core)   ? CORE_WORKING
                             : core->progress ? CORE_MAKING_SURE
                                              : CORE_FINISHED;
    REQUIRE(core_finish(core) == due, "--once ends too soon, or too late");
    if (due != CORE_MAKING_SURE)
        return due;
    scans_want_all();
    for (size_t i = 0; i < core->queue_count; i++)
        loop_each_job (job, core->queues[i])
            REQUIRE(job->queue->backoffs == 0 &&
                        (job->state >= JOB_BLOCKED ? job->retries == 1 && job->queue->config.problem
                                                   : job->retries == 0),
                    "%s gets no last try", job->name);
    return due;
}
