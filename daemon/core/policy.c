#include "core/policy.h"

#include "core/scan.h"

#define MS ((uint64_t)1000000) /* ns */

/* Quick jobs are claimed hundreds at a time, to share their trips to the disk and to the workers.
 * Slow ones are claimed one for each worker, and stay in in/ until then, where their owners can
 * still take them back. */
#define PREFETCH_TIME (64 * MS)
#define BATCHES_PER_PREFETCH 8

/* When the disk is the slow part, or fails, the backlog belongs in in/ and not in memory. */
#define MAX_UNWRITTEN_BYTES ((uint64_t)128 << 20)

#define HALF_LIFE 1000  /* ms in which half of a queue's use of the workers is forgiven */
#define BLOCKED_AFTER 5 /* tries */

/* Until one of its jobs has run, a queue is taken to be slow. */
#define UNKNOWN_COST (60000 * MS)

const struct budgets policy_budgets = {
    .prefetch = 512,
    .input_bytes = 4 << 20,
    .inspecting = 256,
    .unwritten = 2048,
    .postponed = 1024,
    .handed_over = 1024,
    .blocked = 64,
    .stats = 4096,
    .hashes = 256,
    .folders = 256,
    .checks = 4096,
    .deliveries = 1024,
    .committing_queues = 64,
};

static uint64_t cost_of(const struct queue *queue)
{
    return queue->cost ? queue->cost : UNKNOWN_COST;
}

/* The estimate rises quickly and falls slowly. */
void policy_note_cost(struct queue *queue, uint64_t nanoseconds)
{
    uint64_t sample = nanoseconds + 1, cost = queue->cost ? queue->cost : sample;
    queue->cost = sample > cost ? (cost + sample) / 2 : (3 * cost + sample) / 4;
}

void policy_charge(struct queue *queue, uint64_t nanoseconds)
{
    queue->used += nanoseconds;
}

void policy_tick(struct core *core)
{
    int64_t halvings = (core->now - core->decayed_at) / HALF_LIFE;
    core->decayed_at += halvings * HALF_LIFE;
    for (size_t i = 0; halvings > 0 && i < core->queue_count; i++)
        core->queues[i]->used = halvings < 64 ? core->queues[i]->used >> halvings : 0;
}

static size_t prefetch_window(const struct queue *queue)
{
    uint64_t fitting = PREFETCH_TIME / cost_of(queue), most = queue->core->budgets.prefetch;
    return (size_t)(fitting < most ? fitting : most);
}

size_t policy_batch_size(const struct queue *queue)
{
    size_t size = prefetch_window(queue) / BATCHES_PER_PREFETCH;
    return size > 0 ? size : 1;
}

static size_t worker_limit(const struct queue *queue)
{
    return queue->config.workers ? (size_t)queue->config.workers : SIZE_MAX;
}

size_t policy_free_workers(const struct queue *queue)
{
    size_t used = queue->parent->workers[TASK_SOLVE] + queue->parent->remote_jobs;
    return used < worker_limit(queue) ? worker_limit(queue) - used : 0;
}

static size_t count_between(const struct queue *queue, enum job_state first, enum job_state last)
{
    size_t count = 0;
    for (enum job_state state = first; state <= last; state++)
        count += queue_count(queue, state);
    return count;
}

static uint64_t bytes_between(const struct queue *queue, enum job_state first, enum job_state last)
{
    uint64_t bytes = 0;
    for (enum job_state state = first; state <= last; state++)
        bytes += queue->bytes[state];
    return bytes;
}

static bool is_held(const struct queue *queue)
{
    return queue->paused || queue->config.problem || !queue->core->control.known;
}

bool policy_may_inspect(const struct queue *queue)
{
    size_t count = queue_count(queue, JOB_INSPECTING);
    return queue_count(queue, JOB_SETTLED) > 0 && !is_held(queue) &&
           count < queue->core->budgets.inspecting &&
           queue->bytes[JOB_INSPECTING] < queue->core->budgets.input_bytes;
}

bool policy_is_held_back(const struct queue *queue)
{
    return queue->next &&
           queue->next->claimed + count_between(queue, JOB_CLAIMING, JOB_COMMITTING) >=
               queue->core->budgets.handed_over;
}

static bool takes_no_more(const struct queue *queue, const struct job *next)
{
    bool is_failing = queue_count(queue, JOB_POSTPONED) >= queue->core->budgets.postponed;
    return !next->cancelled &&
           (is_held(queue) || policy_is_held_back(queue) || (!next->id && is_failing));
}

bool policy_may_claim(const struct queue *queue, bool refilling)
{
    const struct core *core = queue->core;
    const struct job *next = queue_first(queue, JOB_READY);
    if (!next || takes_no_more(queue, next) || core->now < queue->claims_resume ||
        count_between(queue, JOB_SOLVED, JOB_COMMITTING) >= core->budgets.unwritten)
        return false;
    if (next->cancelled)
        return true;
    /* A file that has not been checked may be the oldest. */
    if (queue_count(queue, JOB_NEW) > 0 && !queue->all_checked)
        return false;

    size_t held = count_between(queue, JOB_CLAIMING, JOB_RUNNING), window = prefetch_window(queue);
    if (held < core->workers_per_queue + (core->remote ? core->remote->capacity : 0) &&
        held < worker_limit(queue))
        return true;
    /* Only once half the window is free, or claims would come one by one. */
    return held < (refilling ? window : window / 2) &&
           bytes_between(queue, JOB_CLAIMING, JOB_RUNNING) + next->stamp.size <=
               core->budgets.input_bytes;
}

/* A job that is running counts for what it is likely to take. Otherwise a queue of long jobs would
 * get every worker that is free in the moment when its turn comes. */
static uint64_t usage_of(const struct queue *queue)
{
    uint64_t usage = queue->used;
    list_each (link, &queue->runs) {
        const struct run *run = CONTAINER_OF(link, struct run, link);
        uint64_t elapsed = (uint64_t)(queue->core->now - run->started) * MS;
        usage += run->kind == TASK_SOLVE && elapsed < cost_of(queue) ? cost_of(queue) : elapsed;
    }
    return usage;
}

struct choice {
    struct queue *queue;
    uint64_t usage;
};

static bool outranks(const struct choice *one, const struct choice *other)
{
    return one->queue->config.priority > other->queue->config.priority;
}

static bool goes_before(const struct choice *one, const struct choice *other)
{
    return outranks(one, other) || (!outranks(other, one) && one->usage < other->usage);
}

static void consider(struct choice *best, struct queue *queue)
{
    struct choice choice = {queue, usage_of(queue)};
    if (!best->queue || goes_before(&choice, best))
        *best = choice;
}

struct queue *policy_next_to_run(const struct core *core, struct executor *executor)
{
    bool local = executor == core->local;
    struct choice claimed = {0}, claiming = {0};
    if (!core->control.known || (local && !executor->has_room(executor, NULL)))
        return NULL;
    list_each (link, &core->active) {
        struct queue *queue = CONTAINER_OF(link, struct queue, link);
        const struct job *next = queue_first(queue, JOB_CLAIMED);
        queue->throttled = bytes_between(queue, JOB_SOLVED, JOB_COMMITTING) > MAX_UNWRITTEN_BYTES;
        if (queue->throttled || queue->skipped || policy_free_workers(queue) == 0 ||
            (local && queue->parent->workers[TASK_SOLVE] >= core->workers_per_queue))
            continue;
        if (next && executor->has_room(executor, next->attempt->call.task.config))
            consider(&claimed, queue);
        else if ((queue_count(queue, JOB_CLAIMING) > 0 || policy_may_claim(queue, false)) &&
                 (local ||
                  (queue->config.solver && executor->has_room(executor, queue->config.solver))))
            consider(&claiming, queue);
    }
    /* A slow job does not get the worker of a queue whose turn it is, and which is a trip to the
     * disk away from using it. No job gets any worker before one of a higher priority. */
    if (claimed.queue && claiming.queue && outranks(&claiming, &claimed))
        return NULL;
    bool reserved = local && claimed.queue && claiming.queue && goes_before(&claiming, &claimed) &&
                    prefetch_window(claimed.queue) == 0;
    return reserved && core->workers[TASK_SOLVE] + 1 >= executor->capacity ? NULL : claimed.queue;
}

struct queue *policy_next_to_complete(const struct core *core)
{
    struct choice best = {0};
    if (core->workers[TASK_COMPLETE] > core->local->capacity + 1)
        return NULL;
    list_each (link, &core->active) {
        struct queue *queue = CONTAINER_OF(link, struct queue, link);
        if (!list_empty(&queue->completes) && queue->workers[TASK_COMPLETE] == 0)
            consider(&best, queue);
    }
    return best.queue;
}

/* A job that keeps failing counts as blocked even while it is tried again, or slow ones might never
 * all be blocked at one time. */
bool policy_is_blocked(const struct queue *queue)
{
    for (enum job_state state = 0; state < JOB_STATE_COUNT; state++) {
        size_t count = queue_count(queue, state);
        if (queue->backoffs >= BLOCKED_AFTER &&
            (state == JOB_READY || state == JOB_CLAIMING || state >= JOB_BLOCKED))
            continue;
        if (state == JOB_BEHIND || (state == JOB_SETTLED && is_held(queue)) ||
            (state == JOB_READY && count > 0 && takes_no_more(queue, queue_first(queue, state))))
            continue;
        for (size_t i = 0; i < count; i++)
            if (queue_job(queue, state, i)->retries < BLOCKED_AFTER)
                return false;
    }
    return !scan_is_due(queue);
}
