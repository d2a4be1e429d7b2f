#include "controls.h"

#include "core/control.h"
#include "core/job.h"
#include "core/queue.h"
#include "executors.h"
#include "expiries.h"
#include "lines.h"
#include "loop.h"
#include "places.h"
#include "scans.h"
#include "story.h"
#include "watch.h"

#include <string.h>

#define RETRY_DELAY 500 /* ms */

static struct {
    bool wanted, known;
    int error;
    int64_t retry_at;
} reading;

void controls_reset(void)
{
    memset(&reading, 0, sizeof reading);
}

void controls_want_scan(void)
{
    reading.wanted = true;
}

void controls_on_event(void)
{
    reading.wanted = true;
    reading.known = false;
}

/* Reading */

static const struct operator_request *find(const struct requests *requests,
                                           const struct operator_request *request)
{
    for (size_t i = 0; i < requests->count; i++)
        if (requests_equal(&requests->items[i], request))
            return &requests->items[i];
    return NULL;
}

WATCH(void, control_begin_scan, (struct core * core, struct request_scan *scan))
{
    const struct requests *requests = &core->control.requests;
    REAL(control_begin_scan)(core, scan);
    REQUIRE(scan->wanted == (reading.wanted && loop.now >= reading.retry_at), "the requests are %s",
            scan->wanted ? "read too soon" : "not read when that is due");
    reading.wanted &= !scan->wanted;
    for (size_t i = 0; i < requests->count && scan->wanted; i++)
        REQUIRE(requests->items[i].done == (find(&scan->finished, &requests->items[i]) != NULL),
                "a request is removed that is not done, or one that is done stays");
}

WATCH(void, control_end_scan, (struct core * core, struct request_scan *scan))
{
    if (scan->error && scan->error != reading.error)
        lines_expect(LEVEL_ERROR, "cannot read work/control: %s%s", strerror(-scan->error),
                     reading.known ? "" : "; no job starts until it is known what is paused");
    reading.error = scan->error;
    reading.wanted |= scan->error != 0;
    reading.retry_at = scan->error ? loop.now + RETRY_DELAY : reading.retry_at;
    reading.known |= !reading.wanted;

    struct requests earlier = core->control.requests; /* The batch keeps it until it is freed. */
    REAL(control_end_scan)(core, scan);
    for (size_t i = 0; i < earlier.count; i++) {
        const struct operator_request *was = &earlier.items[i],
                                      *is = find(&core->control.requests, was);
        REQUIRE(!is || (is->done == was->done && is->seen == was->seen &&
                        is->claimed_as == was->claimed_as),
                "the core forgets how far it has got with a request");
    }
}

/* Carrying out */

static bool is_under_way(const struct job *job)
{
    return job->state == JOB_POSTPONED ? job_is_drafted(job)
                                       : job->state >= JOB_CLAIMING && job->state != JOB_BLOCKED;
}

static bool is_awaited(const struct operator_request *request, const char *queue)
{
    return request->all || strcmp(request->label.queue, queue) == 0;
}

/* A file of in/ itself is awaited there, and in the queue of its solver. */
static bool is_still(const struct operator_request *request)
{
    const struct expiry *expiry = loop.core->lanes[LANE_LARGE_RESULTS].batch.expiry;
    if (expiry && is_awaited(request, expiry->queue))
        return false;
    for (size_t i = 0; i < loop.core->queue_count; i++) {
        const struct queue *queue = loop.core->queues[i];
        bool is_for_solver = is_awaited(request, queue->parent->name);
        loop_each_job (job, queue) {
            bool is_for_home = is_awaited(request, job->home->name);
            STORY_MEETS(is_under_way(job), is_for_home, is_for_solver, queue != job->home,
                        strlen(request->label.queue) == 1);
            if (is_under_way(job) && (is_for_home || is_for_solver))
                return false;
        }
    }
    return true;
}

/* A request names a job by its id, or a file by its stamp. A claim alters the time of change. */
static bool is_meant(const struct operator_request *request, const struct job *job)
{
    if (request->label.id || request->claimed_as)
        return job->id == (request->label.id ? request->label.id : request->claimed_as);
    struct stamp stamp = job->stamp;
    stamp.changed = job->id ? request->stamp.changed : stamp.changed;
    return memcmp(&stamp, &request->stamp, sizeof stamp) == 0;
}

static bool may_have_changed(const struct job *job)
{
    return job->state == JOB_NEW || job->state == JOB_CHECKING || job->dirty || job->touched ||
           !(job->stamp.changed || job_is_drafted(job));
}

/* A cancel lasts for as long as there is a job that it means, or may mean. The first sight of one
 * has the file checked, unless the daemon knows it as the client did. */
static void check_cancel(const struct operator_request *request, const struct operator_request *was)
{
    const struct queue *home = queue_find(loop.core, request->label.queue);
    const char *name = request->label.name;
    bool by_stamp = !was->label.id && !was->claimed_as, lasts = false;
    bool is_early = by_stamp && home && !home->draining && home->config.problem &&
                    strchr(name, '/') && !home->config.workflow.recursive;
    for (const struct job *job = home ? job_first_named(home, name) : NULL; job;
         job = job->successor) {
        bool is_in_doubt = by_stamp && may_have_changed(job);
        REQUIRE(!is_meant(was, job) || is_in_doubt || request->claimed_as == job->id || lasts,
                "a cancel loses track of %s", name);
        REQUIRE(!is_meant(was, job) || is_in_doubt || lasts || job->cancelled ||
                    !places_may_cancel(job),
                "a cancel passes over %s", name);
        STORY_MEETS(job->state, by_stamp, is_in_doubt, is_meant(was, job), was->seen);
        lasts |= is_in_doubt || is_meant(was, job);
    }
    lasts |= is_early;
    REQUIRE(request->done == !lasts, "the cancel of %s ends too %s", name, lasts ? "soon" : "late");
    REQUIRE(request->seen == ((home && !is_early) || was->seen),
            "the cancel of %s will cost another check", name);
    if (!home || !by_stamp || was->seen || !scans_would_take(home, name))
        return;
    const struct job *file = job_find(home, name);
    REQUIRE(file &&
                (is_meant(was, file) || (file->touched && (file->dirty || file->state == JOB_NEW))),
            "%s is cancelled, and gets no new check", name);
}

/* Returns how many of its jobs must have been recalled. */
static size_t check_pause(const struct queue *queue, bool was_paused)
{
    const struct requests *requests = &loop.core->control.requests;
    bool is_routed = queue->name[0] == '/';
    REQUIRE(queue->draining || queue->paused == requests_pause(requests, queue->name),
            "'%s' is paused, or not, against the requests", queue->name);
    REQUIRE(!queue->paused || queue_count(queue, JOB_CLAIMED) == 0,
            "'%s' is paused, and holds an input", queue->name);
    if (queue->paused != was_paused)
        expiries_restart(queue);
    if (queue->paused != was_paused && !is_routed)
        lines_expect(LEVEL_NOTICE, "in/%s is %s", queue->name, was_paused ? "resumed" : "paused");
    return queue->paused && !was_paused ? queue_count(queue, JOB_RUNNING) : 0;
}

/* One request can change what an earlier one saw, so only the last is judged. */
WATCH(void, control_apply, (struct core * core))
{
    const struct requests *requests = &core->control.requests;
    const struct operator_request *last = NULL;
    struct operator_request was;
    bool were_paused[MAX_QUEUES] = {0};
    size_t done = 0, recalls = executors.recalls;
    scans_on_tick();
    for (size_t i = 0; i < core->queue_count; i++)
        were_paused[i] = core->queues[i]->paused;
    for (size_t i = 0; i < requests->count; i++) {
        done += requests->items[i].done;
        if (!requests->items[i].done && requests->items[i].kind != REQUEST_PAUSE)
            was = *(last = &requests->items[i]);
    }
    REAL(control_apply)(core);

    for (size_t i = 0; i < core->queue_count; i++)
        recalls += check_pause(core->queues[i], were_paused[i]);
    REQUIRE(executors.recalls == recalls, "a pause recalls the wrong jobs");
    for (size_t i = 0; i < requests->count; i++)
        done -= requests->items[i].done;
    reading.wanted |= done != 0;
    if (last && last->kind == REQUEST_CANCEL)
        check_cancel(last, &was);
    else if (last)
        REQUIRE(last->done == (reading.known && is_still(last)),
                "a wait for a still spool ends too %s", last->done ? "soon" : "late");
}

void controls_check(void)
{
    const struct control *control = &loop.core->control;
    REQUIRE(control->known == reading.known && control->wants_scan == reading.wanted &&
                control->error == reading.error,
            "the core is wrong about whether it knows the requests");
    REQUIRE(reading.retry_at <= loop.now || loop.deadline <= reading.retry_at || loop.stopped,
            "the daemon sleeps beyond its next try at the requests");
}
