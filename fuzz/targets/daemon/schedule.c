#include "schedule.h"

#include "batches.h"
#include "core/policy.h"
#include "executors.h"
#include "loop.h"
#include "story.h"
#include "watch.h"

#include <string.h>

#define MS UINT64_C(1000000) /* ns */

static struct share {
    uint64_t used; /* Worker time, which is halved at each full second. */
    bool refused;  /* In this turn. */
} shares[MAX_QUEUES];
static int64_t second;

void schedule_reset(void)
{
    memset(shares, 0, sizeof shares);
    second = 0;
}

static const struct call *call_of(const struct task *task)
{
    return CONTAINER_OF(task, struct call, task);
}

void schedule_before_turn(void)
{
    int64_t passed = loop.now / 1000 - second;
    second += passed;
    for (struct share *share = shares; share < shares + MAX_QUEUES; share++)
        *share = (struct share){.used = passed < 64 ? share->used >> passed : 0};
    list_each (link, &loop.core->done) {
        const struct task *task = CONTAINER_OF(link, struct task, link);
        shares[loop_number(call_of(task)->run->queue)].used += task->outcome.nanoseconds;
    }
}

/* It moves half of the way up, and a quarter of the way down. It is never 0, which is unknown. */
uint64_t schedule_estimate(uint64_t cost, uint64_t nanoseconds)
{
    uint64_t sample = nanoseconds + 1;
    if (nanoseconds == 0 || cost == 0)
        return nanoseconds ? sample : cost;
    return sample > cost ? cost + (sample - cost) / 2 : sample + (cost - sample) * 3 / 4;
}

size_t schedule_window(const struct queue *queue)
{
    size_t fitting = queue->cost ? 64 * MS / queue->cost : 0;
    return fitting > loop.core->budgets.prefetch ? loop.core->budgets.prefetch : fitting;
}

/* Whose turn it is */

/* A job that is running counts for the time that it has had, or is likely to take if that is more.
 */
static uint64_t usage_of(const struct queue *queue)
{
    uint64_t usage = shares[loop_number(queue)].used,
             likely = queue->cost ? queue->cost : 60000 * MS;
    list_each (link, &queue->runs) {
        const struct run *run = CONTAINER_OF(link, struct run, link);
        uint64_t had = (uint64_t)(loop.now - run->started) * MS;
        usage += run->kind != TASK_SOLVE || had > likely ? had : likely;
    }
    return usage;
}

/* Of two that are level, the first. That may be NULL. */
static const struct queue *better(const struct queue *first, const struct queue *other)
{
    if (first && first->config.priority != other->config.priority)
        return first->config.priority > other->config.priority ? first : other;
    return first && usage_of(first) <= usage_of(other) ? first : other;
}

static size_t free_workers(const struct queue *queue)
{
    size_t used = queue->parent->workers[TASK_SOLVE] + queue->parent->remote_jobs;
    size_t limit = (size_t)queue->config.workers;
    return limit == 0 ? SIZE_MAX : used < limit ? limit - used : 0;
}

static bool is_throttled(const struct queue *queue)
{
    return queue->bytes[JOB_SOLVED] + queue->bytes[JOB_COMMITTING] > 128 << 20;
}

static bool may_have_worker(const struct queue *queue, const struct executor *executor)
{
    return !is_throttled(queue) && !shares[loop_number(queue)].refused && free_workers(queue) > 0 &&
           (executor != &executors.local ||
            queue->parent->workers[TASK_SOLVE] < executors.per_queue);
}

/* A queue whose job is still on its way from the disk keeps every worker from those of a lower
 * priority, and the last one here from slow jobs. */
static const struct queue *next_to_run(struct executor *executor)
{
    const struct queue *claimed = NULL, *claiming = NULL;
    bool is_local = executor == &executors.local;
    list_each (link, &loop.core->active) {
        const struct queue *queue = CONTAINER_OF(link, struct queue, link);
        const struct job *job = queue_first(queue, JOB_CLAIMED);
        struct solver_config *solver = queue->config.solver;
        if (!may_have_worker(queue, executor))
            continue;
        if (job && executor->has_room(executor, job->attempt->call.task.config))
            claimed = better(claimed, queue);
        else if ((queue_count(queue, JOB_CLAIMING) > 0 || batches_may_claim(queue, false)) &&
                 (is_local || (solver && executor->has_room(executor, solver))))
            claiming = better(claiming, queue);
    }
    if (!claimed || !claiming || better(claimed, claiming) == claimed)
        return claimed;
    bool is_last = is_local && loop.core->workers[TASK_SOLVE] + 1 >= executor->capacity;
    STORY_MEETS(is_local, is_last, claiming->config.priority > claimed->config.priority,
                schedule_window(claimed) == 0);
    bool yields = claiming->config.priority > claimed->config.priority ||
                  (is_last && schedule_window(claimed) == 0);
    return yields ? NULL : claimed;
}

static const char *name_of(const struct queue *queue)
{
    return queue ? queue->name : "nobody";
}

WATCH(struct queue *, policy_next_to_run, (const struct core *core, struct executor *executor))
{
    const struct queue *due = core->control.known ? next_to_run(executor) : NULL;
    struct queue *chosen = REAL(policy_next_to_run)(core, executor);
    REQUIRE(chosen == due, "'%s' gets a worker that is due to '%s'", name_of(chosen), name_of(due));
    return chosen;
}

/* Two more workers than there are for jobs may be asking `complete`, one for each queue. */
static const struct queue *next_to_complete(void)
{
    const struct queue *due = NULL;
    list_each (link, &loop.core->active) {
        const struct queue *queue = CONTAINER_OF(link, struct queue, link);
        if (!list_empty(&queue->completes) && queue->workers[TASK_COMPLETE] == 0)
            due = better(due, queue);
    }
    return loop.core->workers[TASK_COMPLETE] < executors.local.capacity + 2 ? due : NULL;
}

/* What a worker gets */

static void check_inspection(const struct call *first, size_t count, size_t batch_size)
{
    const struct queue *queue = first->queue;
    const struct list *rest = first->task.kind == TASK_PROBE ? &queue->probes : &queue->completes;
    REQUIRE(batch_size == count && (count == EXECUTOR_MAX_BATCH || list_empty(rest)),
            "a worker of '%s' gets fewer files to inspect than wait for it", queue->name);
}

/* A worker here gets an eighth of the window. A cluster is offered all that it may have. */
void schedule_on_offer(const struct executor *executor, struct task *const *tasks, size_t count,
                       size_t batch_size)
{
    if (task_inspects(tasks[0])) {
        check_inspection(call_of(tasks[0]), count, batch_size);
        return;
    }
    const struct queue *queue = call_of(tasks[0])->job->queue;
    size_t share = schedule_window(queue) < 8 ? 1 : schedule_window(queue) / 8;
    size_t most = executor == &executors.local ? share : free_workers(queue);
    STORY_MEETS(executor == &executors.local, count == most, count > 1,
                queue_count(queue, JOB_CLAIMED) > 0);
    most = most < EXECUTOR_MAX_BATCH ? most : EXECUTOR_MAX_BATCH;
    REQUIRE(batch_size == share &&
                (count == most || (count < most && queue_count(queue, JOB_CLAIMED) == 0)),
            "a worker is offered %zu jobs of '%s', and should be up to %zu", count, queue->name,
            most);
    for (size_t i = 0; i < count; i++)
        REQUIRE(call_of(tasks[i])->job->obstacle == REASON_QUEUED && !*tasks[i]->throttled,
                "%s starts, and is still said to be held up", tasks[i]->name);
}

void schedule_on_refusal(const struct task *first)
{
    shares[loop_number(call_of(first)->job->queue)].refused = true;
}

WATCH(struct queue *, policy_next_to_complete, (const struct core *core))
{
    struct queue *chosen = REAL(policy_next_to_complete)(core);
    REQUIRE(chosen == next_to_complete(), "'%s' gets to ask `complete` out of turn",
            name_of(chosen));
    return chosen;
}

void schedule_check(void)
{
    const struct core *core = loop.core;
    for (size_t i = 0; i < core->queue_count; i++) {
        const struct queue *queue = core->queues[i];
        REQUIRE(queue->used == shares[loop_number(queue)].used,
                "'%s' is charged wrongly for the workers", queue->name);
        REQUIRE(list_empty(&queue->probes) || queue->workers[TASK_PROBE] > 0 || loop.stopped,
                "a probe is not started");
    }
    if (loop.stopped)
        return;
    struct executor *last = core->remote ? core->remote : core->local;
    REQUIRE(!next_to_complete(), "a call of `complete` is not started");
    REQUIRE(!core->control.known || !next_to_run(last), "a worker idles beside a job");
    REQUIRE((list_empty(&core->done) && list_empty(&core->returned)) == (loop.deadline > loop.now),
            "the daemon sleeps on a task that has come back, or does not sleep at all");
}
