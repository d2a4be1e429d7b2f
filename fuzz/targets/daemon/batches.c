#include "batches.h"

#include "executors.h"
#include "loop.h"
#include "schedule.h"
#include "story.h"

#include <string.h>

#define LARGE_RESULT (1 << 20)

/* Each queue's part in the intake batch of this turn. */
static struct intake {
    bool served, refilling;
    size_t stats;
} intakes[MAX_QUEUES];

static const struct queue *last_served;
static bool has_room[LANE_COUNT]; /* The lane is free in this turn, and its batch is not full. */

void batches_before_turn(void)
{
    for (size_t i = 0; i < LANE_COUNT; i++)
        has_room[i] = loop.core->lanes[i].state != LANE_OUT &&
                      (!loop.stopped || i == LANE_SMALL_RESULTS || i == LANE_LARGE_RESULTS);
    memset(intakes, 0, sizeof intakes);
}

/* The rules */

static size_t count_held(const struct queue *queue)
{
    return queue_count(queue, JOB_CLAIMING) + queue_count(queue, JOB_CLAIMED) +
           queue_count(queue, JOB_RUNNING);
}

static size_t count_unwritten(const struct queue *queue)
{
    return queue_count(queue, JOB_SOLVED) + queue_count(queue, JOB_COMMITTING);
}

bool batches_is_held(const struct queue *queue)
{
    return !loop.core->control.known || queue->paused || queue->config.problem;
}

bool batches_is_held_back(const struct queue *queue)
{
    return queue->next && queue->next->claimed + count_held(queue) + count_unwritten(queue) >=
                              loop.core->budgets.handed_over;
}

bool batches_refuses(const struct job *job)
{
    const struct queue *queue = job->queue;
    bool is_failing = !job->id && queue_count(queue, JOB_POSTPONED) >= loop.core->budgets.postponed;
    return (is_failing || batches_is_held(queue) || batches_is_held_back(queue)) && !job->cancelled;
}

/* Slow jobs stay in in/ until there is a worker for each. Quick ones fill a window, once half of it
 * is free. */
bool batches_may_claim(const struct queue *queue, bool refilling)
{
    const struct core *core = loop.core;
    const struct job *job = queue_first(queue, JOB_READY);
    if (!job || batches_refuses(job) || loop.now < queue->claims_resume ||
        count_unwritten(queue) >= core->budgets.unwritten)
        return false;
    size_t workers = executors.per_queue + (core->remote ? core->remote->capacity : 0);
    if (queue->config.workers && workers > (size_t)queue->config.workers)
        workers = (size_t)queue->config.workers;
    uint64_t bytes = job->stamp.size + queue->bytes[JOB_CLAIMING] + queue->bytes[JOB_CLAIMED] +
                     queue->bytes[JOB_RUNNING];
    bool fits = count_held(queue) < schedule_window(queue) / (refilling ? 1 : 2) &&
                bytes <= core->budgets.input_bytes;
    bool knows_oldest = queue_count(queue, JOB_NEW) == 0 || queue->all_checked;
    STORY_MEETS(knows_oldest, count_held(queue) < workers, fits, refilling,
                bytes == core->budgets.input_bytes);
    return job->cancelled || (knows_oldest && (count_held(queue) < workers || fits));
}

/* Whether its first job in this state may go to the disk. */
static bool may_check(const struct queue *queue, enum job_state state)
{
    const struct budgets *budgets = &loop.core->budgets;
    const struct intake *intake = &intakes[loop_number(queue)];
    if (queue_count(queue, state) == 0)
        return false;
    if (state == JOB_NEW)
        return intake->stats < budgets->stats;
    if (state == JOB_READY)
        return batches_may_claim(queue, intake->refilling);
    if (state == JOB_SETTLED)
        return !batches_is_held(queue) &&
               queue_count(queue, JOB_INSPECTING) < budgets->inspecting &&
               queue->bytes[JOB_INSPECTING] < budgets->input_bytes;
    return queue_count(queue, JOB_HASHING) < budgets->hashes &&
           queue->bytes[JOB_HASHING] < CHECKSUM_SLICE;
}

/* Checks */

void batches_on_share(const struct queue *queue, const struct batch *batch)
{
    REQUIRE(batch->check_count < loop.core->budgets.checks, "'%s' joins a batch that is full",
            queue->name);
    intakes[loop_number(last_served = queue)].served = true;
}

void batches_on_check(const struct job *job)
{
    const struct queue *queue = job->queue;
    struct intake *intake = &intakes[loop_number(queue)];
    REQUIRE(may_check(queue, job->state) && job == queue_first(queue, job->state),
            "%s goes to the disk out of turn, or beyond a budget", job->name);
    REQUIRE(job->state != JOB_NEW || intake->stats > 0 || !may_check(queue, JOB_READY),
            "'%s' could claim a job, and does not", queue->name);
    intake->stats += job->state == JOB_NEW;
    intake->refilling |= job->state == JOB_READY;
}

/* A claim waits for the next batch if this one has had to find the oldest file. */
static void check_share(const struct queue *queue)
{
    const struct intake *intake = &intakes[loop_number(queue)];
    REQUIRE((intake->stats > 0 || !may_check(queue, JOB_READY)) && !may_check(queue, JOB_SETTLED) &&
                !may_check(queue, JOB_NEW),
            "'%s' has work for the disk, and keeps it back", queue->name);
    REQUIRE(!intake->served ||
                queue->all_checked == (intake->stats > 0 && queue_count(queue, JOB_NEW) == 0),
            "'%s' is wrong about whether it knows its oldest file", queue->name);
}

/* Whoever fills a batch has the last turn at the next. */
static void check_goes_last(const struct queue *queue)
{
    REQUIRE(queue->link.next == &loop.core->active, "'%s' has filled a batch, and keeps its turn",
            queue->name);
}

/* Commits */

static bool is_large(const struct job *job)
{
    return job->attempt->delivery.size > LARGE_RESULT;
}

static size_t count_solved(void)
{
    size_t count = 0;
    for (size_t i = 0; i < loop.core->queue_count; i++)
        count += queue_count(loop.core->queues[i], JOB_SOLVED);
    return count;
}

/* The lane of large results takes small ones once a whole group of them waits, but none that may
 * share a name, and none beside a step of `keep`, which could then not keep up. */
static bool may_go(const struct job *job, size_t lane, size_t waiting)
{
    if (lane == LANE_SMALL_RESULTS || is_large(job))
        return is_large(job) == (lane == LANE_LARGE_RESULTS);
    size_t most = loop.core->budgets.deliveries;
    bool expires = loop.core->lanes[lane].batch.expiry != NULL;
    STORY_MEETS(waiting < most, waiting == most, job->attempt->delivery.redirected, expires);
    return waiting >= most && !job->attempt->delivery.redirected && !expires;
}

/* Returns whether the batch is full. */
static bool check_commit(const struct batch *batch, size_t lane)
{
    const struct budgets *budgets = &loop.core->budgets;
    bool large = is_large(batch->deliveries[0]->owner);
    size_t queues = 0, most = large ? 1 : budgets->deliveries;
    size_t waiting = batch->delivery_count + count_solved();
    const struct queue *last = NULL;
    for (size_t i = 0; i < batch->delivery_count; i++) {
        const struct job *job = batch->deliveries[i]->owner;
        queues += job->queue != last;
        last = job->queue;
        REQUIRE(is_large(job) == large && may_go(job, lane, waiting),
                "the result of %s goes out on the wrong lane", job->name);
        REQUIRE(job->attempt->recovered ||
                    batch->deliveries[i]->record.started == (uint64_t)(loop.now - job->claimed_at),
                "the history will have the wrong start for %s", job->name);
    }
    REQUIRE(batch->delivery_count <= most && queues <= budgets->committing_queues,
            "a commit is too large");
    bool is_full = batch->delivery_count == most || queues == budgets->committing_queues;
    for (size_t i = 0; i < loop.core->queue_count && !is_full; i++) {
        const struct job *job = queue_first(loop.core->queues[i], JOB_SOLVED);
        REQUIRE(!job || is_large(job) || !may_go(job, lane, waiting),
                "the result of %s misses a commit that has room", job->name);
    }
    return is_full;
}

void batches_on_submit(const struct batch *batch)
{
    size_t lane = (size_t)(CONTAINER_OF(batch, struct lane, batch) - loop.core->lanes);
    REQUIRE(batch_scans(batch) || batch->expiry || batch->check_count + batch->delivery_count > 0,
            "a batch is empty");
    REQUIRE(has_room[lane] && (!batch->expiry || lane == LANE_LARGE_RESULTS),
            "a batch goes out on the wrong lane");
    if (lane == LANE_INTAKE && batch->check_count >= loop.core->budgets.checks) {
        check_goes_last(last_served);
        has_room[lane] = false;
    } else if (batch->delivery_count > 0 && check_commit(batch, lane)) {
        check_goes_last(
            ((const struct job *)batch->deliveries[batch->delivery_count - 1]->owner)->queue);
        has_room[lane] = false;
    }
}

void batches_check(void)
{
    const struct core *core = loop.core;
    for (size_t i = 0; i < core->queue_count; i++) {
        const struct queue *queue = core->queues[i];
        const struct job *solved = queue_first(queue, JOB_SOLVED);
        /* What that lane has taken may have uncovered it. */
        for (size_t lane = LANE_SMALL_RESULTS; solved && lane <= LANE_LARGE_RESULTS; lane++)
            REQUIRE(!has_room[lane] || !may_go(solved, lane, count_solved()) ||
                        core->lanes[LANE_LARGE_RESULTS].batch.delivery_count > 0,
                    "the result of %s waits beside a disk that has room", solved->name);
        REQUIRE(!has_room[LANE_HASHES] || !may_check(queue, JOB_UNHASHED),
                "'%s' has a checksum to take, and does not", queue->name);
        if (has_room[LANE_INTAKE] || intakes[loop_number(queue)].served)
            check_share(queue);
        REQUIRE(queue->claims_resume <= loop.now || queue->job_count == 0 || loop.stopped ||
                    loop.deadline <= queue->claims_resume,
                "the daemon sleeps beyond the back-off of '%s'", queue->name);
    }
}
