#include "core/control.h"

#include "base/log.h"
#include "core/job.h"
#include "core/queue.h"
#include "core/retention.h"

#include <string.h>

#define RETRY_DELAY 500 /* ms */

/* Scans */

void core_request_event(struct core *core)
{
    core->control.wants_scan = true;
    core->control.known = false;
}

void control_begin_scan(struct core *core, struct request_scan *scan)
{
    struct control *control = &core->control;
    if (!control->wants_scan || core->now < control->retry_at)
        return;
    control->wants_scan = false;
    scan->wanted = true;
    struct requests *finished = &scan->finished;
    for (size_t i = 0; i < control->requests.count; i++) {
        if (!control->requests.items[i].done)
            continue;
        finished->items =
            memory_resize(finished->items, finished->count + 1, sizeof *finished->items);
        finished->items[finished->count++] = control->requests.items[i];
    }
}

/* One that could not be removed stays done, and the next rescan tries again. */
static void carry_notes(struct operator_request *request, const struct requests *earlier)
{
    for (size_t i = 0; i < earlier->count; i++)
        if (requests_equal(request, &earlier->items[i]))
            *request = earlier->items[i];
}

void control_end_scan(struct core *core, struct request_scan *scan)
{
    struct control *control = &core->control;
    if (scan->error && scan->error != control->error)
        log_error("cannot read work/" REQUESTS_FOLDER ": %s%s", strerror(-scan->error),
                  control->known ? "" : "; no job starts until it is known what is paused");
    core->changes += scan->error != control->error;
    control->error = scan->error;
    if (scan->error) {
        control->wants_scan = true;
        control->retry_at = core->now + RETRY_DELAY;
        return;
    }
    for (size_t i = 0; i < scan->found.count; i++)
        carry_notes(&scan->found.items[i], &control->requests);
    struct requests earlier = control->requests;
    control->requests = scan->found;
    scan->found = earlier;
    control->known |= !control->wants_scan;
    control->changed = true;
}

bool control_is_busy(const struct core *core)
{
    const struct control *control = &core->control;
    return !control->error &&
           (control->wants_scan || core->lanes[LANE_INTAKE].batch.requests.wanted);
}

int64_t control_deadline(const struct core *core, int64_t deadline)
{
    int64_t retry_at = core->control.retry_at;
    return retry_at > core->now && retry_at < deadline ? retry_at : deadline;
}

/* Pauses */

/* A routed file is held by the pause of its solver's queue, and by that of in/ itself. */
static void update_pause(struct queue *queue)
{
    const struct requests *requests = &queue->core->control.requests;
    bool routed = queue->parent != queue;
    bool paused =
        requests_pause(requests, queue->parent->name) || (routed && requests_pause(requests, ""));
    if (paused == queue->paused)
        return;
    queue->paused = paused;
    queue->core->changes++;
    retention_restart(queue);
    if (!routed)
        log_notice("in/%s is %s", queue->name, paused ? "paused" : "resumed");
    for (size_t i = 0; paused && i < queue_count(queue, JOB_RUNNING); i++)
        job_recall(queue_job(queue, JOB_RUNNING, i), CANCEL_IF_WAITING);
}

/* An outcome that waits for the disk will be published whatever is paused. */
static bool is_still(const struct queue *queue)
{
    for (enum job_state state = JOB_CLAIMING; state <= JOB_COMMITTING; state++)
        if (queue_count(queue, state) > 0)
            return false;
    for (size_t i = 0; i < queue_count(queue, JOB_POSTPONED); i++)
        if (job_is_drafted(queue_job(queue, JOB_POSTPONED, i)))
            return false;
    return !retention_is_at_work(queue);
}

static bool is_wait_over(const struct core *core, const struct operator_request *request)
{
    const char *name = request->label.queue;
    for (size_t i = 0; i < core->queue_count; i++) {
        const struct queue *queue = core->queues[i];
        bool meant = request->all || strcmp(queue->parent->name, name) == 0 ||
                     (!name[0] && queue->parent != queue);
        if (meant && !is_still(queue))
            return false;
    }
    return true;
}

/* Cancels */

/* A file is known by its stamp until it has an id. Its time of change, which the claim alters,
 * tells it from the same file put back by `retry`. */
static bool is_meant(const struct operator_request *request, const struct job *job)
{
    uint64_t id = request->label.id ? request->label.id : request->claimed_as;
    if (id)
        return job->id == id;
    return stamp_has_same_bytes(&job->stamp, &request->stamp) &&
           (job->id || job->stamp.changed == request->stamp.changed);
}

static bool is_unchecked(const struct job *job)
{
    return job->state <= JOB_CHECKING || job->dirty || job->touched ||
           (job->stamp.changed == 0 && !job_is_drafted(job));
}

/* Returns whether the job has ended, or was never there. */
static bool apply_cancel(struct core *core, struct operator_request *request)
{
    struct queue *home = queue_find(core, request->label.queue);
    const char *name = request->label.name;
    bool by_stamp = !request->label.id && !request->claimed_as;
    if (!home)
        return true;
    /* Without its solver a queue may not know that it is recursive, so the request waits. */
    bool is_early = by_stamp && home->config.problem && !home->draining &&
                    !home->config.workflow.recursive && strchr(name, '/');
    /* The client may have seen the file before the daemon did, or in a later state. */
    struct job *waiting = by_stamp && !request->seen ? queue_admit(home, name) : NULL;
    if (waiting && !is_meant(request, waiting)) {
        waiting->touched = true;
        job_recheck(waiting);
    }
    request->seen |= !is_early;

    bool may_be_there = is_early;
    for (struct job *job = job_first_named(home, name); job; job = job->successor) {
        bool is_in_doubt = by_stamp && is_unchecked(job);
        if (is_meant(request, job) && !(is_in_doubt && job->id)) {
            request->claimed_as = job->id;
            job_cancel(job);
            return false;
        }
        may_be_there |= is_in_doubt;
    }
    return !may_be_there;
}

void control_apply(struct core *core)
{
    struct control *control = &core->control;
    for (size_t i = 0; control->changed && i < core->queue_count; i++)
        update_pause(core->queues[i]);
    control->changed = false;
    if (control->requests.count == 0)
        return;

    list_each (link, &core->active) {
        const struct queue *queue = CONTAINER_OF(link, struct queue, link);
        while (queue->paused && queue_count(queue, JOB_CLAIMED) > 0)
            job_put_back(queue_first(queue, JOB_CLAIMED));
    }
    for (size_t i = 0; i < control->requests.count; i++) {
        struct operator_request *request = &control->requests.items[i];
        if (request->done || request->kind == REQUEST_PAUSE)
            continue;
        request->done = request->kind == REQUEST_CANCEL
                            ? apply_cancel(core, request)
                            : control->known && is_wait_over(core, request);
        control->wants_scan |= request->done;
    }
}
