#include "places.h"

#include "core/job.h"
#include "core/queue.h"
#include "lines.h"
#include "loop.h"
#include "story.h"
#include "watch.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define MAX_TROUBLED 128

/* What the log has last said of each job that has been blocked. */
static struct trouble {
    const struct job *job;
    uint64_t id; /* Then. A claim starts afresh. */
    char cause[1024];
} troubles[MAX_TROUBLED];
static size_t trouble_count, freed;

void places_reset(void)
{
    trouble_count = 0;
}

size_t places_freed(void)
{
    return freed;
}

static struct trouble *trouble_of(const struct job *job)
{
    struct trouble *trouble = troubles;
    while (trouble < troubles + trouble_count && trouble->job != job)
        trouble++;
    PROMISE(trouble < troubles + MAX_TROUBLED, "the core makes up jobs");
    if (trouble == troubles + trouble_count)
        troubles[trouble_count++] = (struct trouble){.job = job};
    return trouble;
}

WATCH(void, queue_remove, (struct job * job))
{
    struct trouble *trouble = trouble_of(job);
    memmove(trouble, &troubles[--trouble_count], sizeof *trouble);
    freed++;
    REAL(queue_remove)(job);
}

bool places_is_in_flight(const struct job *job)
{
    return job->state == JOB_CHECKING || job->state == JOB_INSPECTING ||
           job->state == JOB_HASHING || job->state == JOB_CLAIMING;
}

bool places_may_cancel(const struct job *job)
{
    return job->state != JOB_NEW && !places_is_in_flight(job) &&
           (job->state < JOB_RUNNING || job->state > JOB_COMMITTING);
}

/* Waiting for time */

bool places_needs_marker(const struct job *job)
{
    return strlen(job->home->config.workflow.marker) > 0 && job->id == 0 && !job->cancelled;
}

static int64_t settled_at(const struct job *job)
{
    int64_t settle = places_needs_marker(job) ? 0 : job->queue->config.settle;
    return job->unchanged_since + (job->stamp.size == 0 && settle < 100 ? 100 : settle);
}

bool places_may_resume(const struct job *job)
{
    if (job->waited || job->complete || places_needs_marker(job))
        return false;
    return (!job->evidence.renamed || job->stamp.size == 0) &&
           loop.now - job->unchanged_since < job->queue->config.resume_wait;
}

/* Where a job belongs that has been checked, and that nothing is wrong with. */
static enum job_state state_for(const struct job *job)
{
    if (!job->waited && !job_is_drafted(job) && loop.now < settled_at(job))
        return JOB_SETTLING;
    if (job->behind)
        return JOB_BEHIND;
    if (job->hashing && !checksum_digest(job->checksum))
        return JOB_UNHASHED;
    if (!job->inspected &&
        (queue_is_root(job->queue) || places_needs_marker(job) || places_may_resume(job)))
        return JOB_SETTLED;
    return places_may_resume(job) ? JOB_SETTLING : JOB_READY;
}

static void check_settling(const struct job *job)
{
    int64_t end =
        job->resumable ? job->unchanged_since + job->queue->config.resume_wait : settled_at(job);
    REQUIRE(job->node.key == end && job->resumable == (loop.now >= settled_at(job)) &&
                job->retries == 0 && job->obstacle == REASON_QUEUED,
            "%s settles for the wrong time", job->name);
}

/* Waiting for another try */

int64_t places_delay(unsigned failures)
{
    int64_t delay = 25, rescan = loop.config->settings->rescan;
    for (; failures > 0 && delay < rescan; failures--)
        delay *= 2;
    return delay < rescan ? delay : rescan;
}

/* A cause is logged when it is new. What stops a whole queue is logged for one file only. */
static void check_blocked(const struct job *job)
{
    struct trouble *trouble = trouble_of(job);
    struct path path = names_join(job->home->name, job->name);
    REQUIRE(job->retries > 0 && job->node.key == loop.now + places_delay(job->retries - 1) &&
                (job->state == JOB_POSTPONED) == (job->id != 0),
            "%s is tried again at the wrong time", job->name);
    if (!job->cause || (job->id == trouble->id && strcmp(job->cause, trouble->cause) == 0))
        return;
    trouble->id = job->id;
    snprintf(trouble->cause, sizeof trouble->cause, "%s", job->cause);
    if (job->id)
        lines_expect(LEVEL_WARNING, "job %016" PRIu64 " %s: waits, and will be tried again: %s",
                     job->id, path.text, job->cause);
    else if (job->queue->backoffs == 0)
        lines_expect(LEVEL_ERROR, "cannot take in/%s: %s; it stays there, and will be tried again",
                     path.text, job->cause);
}

/* Turns */

/* Cancelled jobs go first, then claimed ones by their ids, then files by their age. */
static bool goes_before(const struct job *one, const struct job *other)
{
    if (one->cancelled || other->cancelled)
        return !other->cancelled;
    if (one->id && other->id)
        return one->id < other->id;
    return one->id || (!other->id && one->stamp.modified < other->stamp.modified);
}

static void check_turn(const struct job *job)
{
    bool is_ranked = job->state != JOB_NEW && job->state != JOB_SOLVED;
    for (size_t i = 0; i < queue_count(job->queue, job->state); i++) {
        const struct job *other = queue_job(job->queue, job->state, i);
        bool is_ahead = job->node.key < other->node.key,
             is_level = job->node.key == other->node.key;
        REQUIRE(is_ranked
                    ? is_ahead == goes_before(job, other) && (!is_level || !goes_before(other, job))
                    : is_level,
                "%s and %s wait in the wrong order", job->name, other->name);
    }
}

WATCH(void, queue_place, (struct queue * queue, struct job *job, enum job_state state, int64_t key))
{
    REQUIRE(job->queue || loop.core->progress, "%s has come, and that counts as no progress",
            job->name);
    STORY_MEETS(job->state, state, job->id != 0, job->cancelled, job->queue == queue);
    REAL(queue_place)(queue, job, state, key);
    if (state == JOB_SETTLING)
        check_settling(job);
    if (state >= JOB_BLOCKED)
        check_blocked(job);
    if (state == JOB_NEW || state == JOB_SETTLED || state == JOB_READY || state == JOB_CLAIMED ||
        state == JOB_SOLVED)
        check_turn(job);
    if (state == JOB_SETTLING || state == JOB_BEHIND || state == JOB_SETTLED ||
        state == JOB_UNHASHED || state == JOB_READY)
        REQUIRE(state == state_for(job) && (job->inspected || queue == job->home) &&
                    (state != JOB_READY || job->waited),
                "%s waits for the wrong thing", job->name);
}

void places_check(const struct job *job)
{
    enum job_state state = job->state;
    bool is_timed = state == JOB_SETTLING || state >= JOB_BLOCKED;
    bool has_turn = state == JOB_SETTLED || state == JOB_UNHASHED || state == JOB_READY;
    REQUIRE(!is_timed ||
                (job->node.key > loop.now && (loop.deadline <= job->node.key || loop.stopped)),
            "%s sleeps beyond its time", job->name);
    REQUIRE(job->behind ? !has_turn : state != JOB_BEHIND,
            "%s does not keep its place among the jobs of its name", job->name);
}
