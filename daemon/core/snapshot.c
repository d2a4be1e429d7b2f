#include "core/snapshot.h"

#include "core/policy.h"
#include "core/queue.h"
#include "core/scan.h"

#include <stdlib.h>

/* Of each state. The front of its heap holds the jobs that are first. */
#define MAX_EXAMINED 2048

const struct bound snapshot_bounds[SNAPSHOT_BUCKETS] = {
    {"0.0001", 100000}, {"0.001", 1000000},  {"0.01", 10000000},  {"0.1", 100000000},
    {"1", 1000000000},  {"10", 10000000000}, {"60", 60000000000}, {"+Inf", UINT64_MAX},
};

static bool is_verifying(const struct job *job)
{
    return (job->state == JOB_UNHASHED || job->state == JOB_HASHING) &&
           job->obstacle == REASON_QUEUED;
}

static void add_waiter(struct queue_snapshot *part, const struct job *job, int64_t time)
{
    if (part->waiter_count == SNAPSHOT_WAITERS)
        return;
    if (!part->waiters)
        part->waiters = memory_resize(NULL, SNAPSHOT_WAITERS, sizeof *part->waiters);
    struct waiter *waiter = &part->waiters[part->waiter_count++];
    *waiter = (struct waiter){.name = job->name, .id = job->id, .reason = job->obstacle};
    if (job->state == JOB_SETTLING) {
        waiter->reason = job->resumable ? REASON_RESUME_WAIT : REASON_SETTLING;
        waiter->until = time + job->node.key - job->core->now;
    } else if (job->obstacle == REASON_STUCK || job->obstacle == REASON_CHECKSUM) {
        waiter->cause = job->cause;
    } else if (is_verifying(job)) {
        waiter->reason = REASON_VERIFYING;
    } else if (job->obstacle == REASON_MARKER) {
        waiter->cause = job->home->config.workflow.marker;
    } else if (job->obstacle == REASON_QUEUED) {
        waiter->reason = REASON_PAUSED;
    }
}

/* A client knows that a waiting file's own queue is paused, but not where a file was routed, nor
 * which claimed jobs have started. */
static bool is_told_as_paused(const struct job *job)
{
    return job->queue->paused && job->state == JOB_READY && (job->id || job->queue != job->home);
}

/* A routed job is told of under the queue whose folder has it. */
static void examine(struct snapshot *snapshot, const struct queue *queue, enum job_state state)
{
    for (size_t i = 0; i < queue_count(queue, state) && i < MAX_EXAMINED; i++) {
        const struct job *job = queue_job(queue, state, i);
        struct queue_snapshot *part = &snapshot->queues[queue_index(job->home)];
        /* The time of change, since a file that is moved in keeps its time of modification. */
        int64_t age = job->id              ? job->core->now - job->claimed_at
                      : job->stamp.changed ? snapshot->time - job->stamp.changed / 1000000
                                           : 0;
        part->oldest = age > part->oldest ? age : part->oldest;
        if (job->obstacle != REASON_QUEUED || state == JOB_SETTLING || is_verifying(job) ||
            is_told_as_paused(job))
            add_waiter(part, job, snapshot->time);
    }
}

static void add_folders(struct queue_snapshot *part, const struct table *unusable)
{
    if (unusable->count > 0)
        part->folders = memory_resize(NULL, SNAPSHOT_WAITERS, sizeof *part->folders);
    for (struct table_node *entry = NULL; part->folders && part->folder_count < SNAPSHOT_WAITERS &&
                                          (entry = table_next(unusable, entry));) {
        const struct sub_folder *folder = CONTAINER_OF(entry, struct sub_folder, entry);
        part->folders[part->folder_count++] = (struct waiter){
            .name = folder->path, .reason = REASON_UNUSABLE_FOLDER, .cause = folder->problem};
    }
}

struct snapshot snapshot_take(const struct core *core, int64_t time)
{
    struct snapshot snapshot = {memory_resize(NULL, core->queue_count, sizeof *snapshot.queues),
                                core->queue_count, core->errors, time};
    for (size_t i = 0; i < core->queue_count; i++) {
        const struct queue *queue = core->queues[i];
        snapshot.queues[i] = (struct queue_snapshot){
            .config = &queue->config,
            .served = !queue->draining,
            .paused = queue->paused,
            .waiting = queue->waiting,
            .claimed = queue->claimed,
            .blocked = queue_blocked(queue),
            .totals = &queue->totals,
            .held_back = policy_is_held_back(queue),
        };
        add_folders(&snapshot.queues[i], &queue->unusable);
    }
    /* Backwards, so that a flood of settling files cannot crowd out those with an obstacle. */
    for (enum job_state state = JOB_STATE_COUNT; state-- > 0;)
        for (size_t i = 0; i < core->queue_count; i++)
            examine(&snapshot, core->queues[i], state);
    for (size_t i = 0; i < core->queue_count; i++)
        snapshot.queues[i].all_waiters =
            snapshot.queues[i].waiter_count < SNAPSHOT_WAITERS &&
            snapshot.queues[i].waiter_count >= core->queues[i]->blocked + core->queues[i]->settling;
    return snapshot;
}

void snapshot_free(struct snapshot *snapshot)
{
    for (size_t i = 0; i < snapshot->queue_count; i++) {
        free(snapshot->queues[i].waiters);
        free(snapshot->queues[i].folders);
    }
    free(snapshot->queues);
}
