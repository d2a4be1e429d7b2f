#include "steps.h"

#include "batches.h"
#include "core/job.h"
#include "core/queue.h"
#include "executors.h"
#include "ledger.h"
#include "lines.h"
#include "loop.h"
#include "places.h"
#include "reports.h"
#include "scans.h"
#include "schedule.h"
#include "story.h"
#include "watch.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

/* What a job's step can change besides the job. */
struct before {
    size_t freed;
    unsigned backoffs, shrinks;
    int64_t claims_resume;
    uint64_t cost;
};

static bool has_warned_of_leases;

void steps_reset(void)
{
    has_warned_of_leases = false;
}

static struct before before_of(const struct job *job)
{
    const struct queue *queue = job->queue;
    return (struct before){places_freed(), queue->backoffs, executors.shrinks, queue->claims_resume,
                           queue->cost};
}

static bool has_producer(const struct job *job)
{
    return job->obstacle == REASON_WRITER || job->obstacle == REASON_DOWNLOADING;
}

static bool is_same_evidence(struct evidence one, struct evidence other)
{
    return one.renamed == other.renamed && one.created == other.created &&
           one.writing == other.writing;
}

static bool is_uninspected(const struct job *job)
{
    return !job->inspected && !job->cancelled && !job->refusal && !job->hashing && !job->checksum &&
           !(job->attempt && job->attempt->probed);
}

/* Events */

WATCH(void, job_event, (struct job * job, enum file_event event))
{
    const struct job copy = *job, *was = &copy;
    const struct evidence after[] = {
        [FILE_CREATED] = {.created = true},
        [FILE_RENAMED] = {.renamed = true},
        [FILE_WRITTEN] = {.created = was->evidence.created, .writing = true},
        [FILE_CLOSED] = {.renamed = was->evidence.renamed},
        [FILE_TOUCHED] = was->evidence};
    REAL(job_event)(job, event);
    REQUIRE(is_same_evidence(job->evidence, after[event]) &&
                job->stamp.inode == (event == FILE_RENAMED ? 0 : was->stamp.inode),
            "an event about %s is misread", job->name);
    REQUIRE(event == FILE_TOUCHED || job->listed == (job->home->walk.unfinished > 0),
            "the walk under way will be wrong about whether %s is there", job->name);
    if (event == FILE_WRITTEN && was->evidence.writing)
        REQUIRE(job->state == was->state && job->dirty == was->dirty,
                "each write to %s costs a check", job->name);
    else
        REQUIRE((places_is_in_flight(was) ? job->dirty : job->state == JOB_NEW) &&
                    job->retries == 0 && job->touched == (was->touched || event != FILE_TOUCHED),
                "an event about %s brings no check", job->name);
}

void steps_lose_events(void)
{
    size_t vouched = 0;
    for (size_t i = 0; i < loop.core->queue_count; i++)
        loop_each_job (job, loop.core->queues[i])
            vouched += job->evidence.renamed && job->stamp.inode != 0;
    core_events_lost(loop.core);
    for (size_t i = 0; i < loop.core->queue_count; i++) {
        loop_each_job (job, loop.core->queues[i]) {
            REQUIRE(!job->evidence.created && !job->evidence.writing,
                    "the close of %s may be lost, and is still awaited", job->name);
            vouched -= job->evidence.renamed;
        }
    }
    REQUIRE(vouched == 0, "with events lost, a rename counts, or not, whatever was checked since");
}

WATCH(void, job_wake, (struct job * job))
{
    bool is_unknown =
        has_producer(job) || job->touched || (!job->stamp.changed && !job_is_drafted(job));
    REAL(job_wake)(job);
    REQUIRE((job->state == JOB_NEW) == is_unknown,
            "%s is woken, and is checked for nothing or not at all", job->name);
}

/* Outcomes of the steps */

/* Returns whether it is still there. */
static bool check_reconsidered(const struct job *job, const struct before *before, bool is_wanted)
{
    bool is_there = places_freed() == before->freed;
    REQUIRE(is_there == is_wanted, "new settings drop the wrong file, or keep one");
    REQUIRE(!is_there || is_uninspected(job), "%s is judged by the old settings", job->name);
    return is_there;
}

WATCH(void, job_reconsider, (struct job * job))
{
    const struct before before = before_of(job);
    const struct job copy = *job, *was = &copy;
    bool is_wanted = job->id || scans_would_take(job->home, job->name);
    REAL(job_reconsider)(job);
    if (places_is_in_flight(was))
        REQUIRE(job->outdated, "%s misses the new settings", job->name);
    else if (was->state >= JOB_CLAIMED && was->state <= JOB_COMMITTING)
        REQUIRE(job->state == was->state, "new settings disturb %s", job->name);
    else if (check_reconsidered(job, &before, is_wanted))
        REQUIRE((job->state < JOB_BLOCKED || job->retries > was->retries) &&
                    (was->state != JOB_NEW || job->state == JOB_NEW) &&
                    (job->state == JOB_NEW || job->state >= JOB_BLOCKED ||
                     job->queue == job->home || job_is_drafted(job)),
                "%s goes on as if there were no new settings", job->name);
}

/* `cause` is NULL for an obstacle that has none. */
static void check_block(const struct job *job, unsigned retries, enum reason obstacle,
                        const char *cause)
{
    REQUIRE(job->obstacle == obstacle && job->retries == retries + 1 && job->state >= JOB_BLOCKED,
            "%s does not wait as '%s'", job->name, reason_word(obstacle));
    REQUIRE(!cause || strcmp(job->cause, cause) == 0, "%s waits for '%s', and says '%s'", job->name,
            cause, job->cause);
}

/* A queue that is backing off already does not do so again. */
static void check_back_off(const struct queue *queue, const struct before *before, bool is_due)
{
    int64_t delay = places_delay(before->backoffs);
    bool backs_off = is_due && before->claims_resume <= loop.now;
    REQUIRE(queue->backoffs == before->backoffs + backs_off &&
                queue->claims_resume ==
                    (backs_off ? loop.now + (delay < 500 ? delay : 500) : before->claims_resume) &&
                queue->cost == (backs_off ? 0 : before->cost),
            "'%s' backs off, or not, against the rules", queue->name);
}

static bool is_of_whole_disk(int error)
{
    return error == -ENOSPC || error == -EDQUOT || error == -EROFS;
}

static void check_error(const struct job *job, unsigned retries, int error, enum area area)
{
    char cause[256];
    if (error == -ESTALE)
        snprintf(cause, sizeof cause, "its input has changed");
    else if (!job->id || is_of_whole_disk(error))
        snprintf(cause, sizeof cause, "%s", strerror(-error));
    else
        snprintf(cause, sizeof cause, "%s/%s: %s",
                 area == AREA_WORK ? "work/history" : spool_area_name(area), job->home->name,
                 strerror(-error));
    check_block(job, retries, REASON_STUCK, cause);
}

static void check_shrinking(const struct before *before, int error)
{
    REQUIRE((executors.shrinks > before->shrinks) == (error == -EMFILE || error == -ENFILE),
            "idle workers are ended for nothing, or keep descriptors that are lacking");
}

/* Checks */

static uint64_t readable_size(const struct job *job)
{
    const struct queue_config *config = &job->queue->config;
    bool is_shown =
        job->state == JOB_SETTLED &&
        (queue_is_root(job->queue) || (config->solver->has_complete && places_may_resume(job)));
    bool is_solved = job->state == JOB_READY && !job->refusal && !job->cancelled;
    return is_shown || is_solved ? config->max_input : 0;
}

static enum check_kind kind_for(const struct job *job)
{
    if (job->state != JOB_NEW)
        return job->state == JOB_UNHASHED ? CHECK_HASH
               : job->state == JOB_READY  ? CHECK_CLAIM
                                          : CHECK_READ;
    bool may_be_open = job->evidence.renamed && job->queue->config.settle != 0;
    return may_be_open || has_producer(job) ? CHECK_READ : CHECK_STAT;
}

WATCH(struct file_check, job_begin_check, (struct job * job))
{
    enum check_kind kind = kind_for(job);
    uint64_t max_input = readable_size(job);
    uint64_t result_size =
        kind == CHECK_CLAIM && job->attempt && !job->cancelled ? job->attempt->delivery.size : 0;
    bool needs_marker = job->state != JOB_NEW && places_needs_marker(job);
    bool is_hashed = needs_marker && ledger.workflows == WORKFLOWS_DIGESTS &&
                     job->stamp.size <= INPUT_LIMIT && strlen(names_base(job->name)) <= NAMES_LIMIT;
    bool takes_marker =
        kind == CHECK_CLAIM && job->cancelled && !job->id && strlen(job->home->workflow.marker) > 0;
    bool has_controls =
        !job->id && kind != CHECK_HASH && downloads_find(&job->home->downloads, job->name);
    batches_on_check(job);

    struct file_check check = REAL(job_begin_check)(job);
    REQUIRE(check.kind == kind && check.max_input == max_input &&
                check.result_size == result_size && (check.controls != NULL) == has_controls,
            "the disk is asked the wrong thing about %s", job->name);
    REQUIRE(check.needs_marker == needs_marker && check.takes_any_marker == takes_marker &&
                (check.checksum != NULL) == is_hashed,
            "the disk is asked the wrong thing about the marker of %s", job->name);
    REQUIRE(!job->dirty && !job->outdated && (kind != CHECK_CLAIM || !job->evidence.renamed),
            "%s goes to the disk with notes of the past", job->name);
    return check;
}

static void check_claimed(const struct job *job, const struct job *was,
                          const struct file_check *check)
{
    const struct job *next = job_find(job->home, job->name);
    REQUIRE(job->id == check->id && job->claimed_at == loop.now &&
                job->has_marker == check->took_marker &&
                is_same_evidence(job->evidence, (struct evidence){0}),
            "the claim of %s is noted wrongly", job->name);
    REQUIRE((next != NULL) == (was->dirty && scans_would_take(job->home, job->name)) &&
                (!next || is_same_evidence(next->evidence, was->evidence)),
            "an event about the next file named %s is lost, or made up", job->name);
}

static void check_stamped(const struct job *job, const struct job *was,
                          const struct file_check *check)
{
    bool is_anew =
        check->finding == FOUND_CHANGED || was->touched || was->obstacle == REASON_WRITER;
    bool is_same_file = !was->stamp.inode || (was->stamp.inode == check->stamp.inode &&
                                              was->stamp.size == check->stamp.size);
    bool need_not_wait = check->marked || (is_anew ? was->id && !was->stamp.changed : was->waited);
    STORY_MEETS(is_anew, was->evidence.renamed, is_same_file, was->stamp.size == check->stamp.size,
                need_not_wait);
    REQUIRE(job->unchanged_since == (is_anew ? loop.now : was->unchanged_since) && !job->touched &&
                job->waited == (need_not_wait || job->state == JOB_READY),
            "the wait of %s starts again, or not, against the rules", job->name);
    REQUIRE(job->obstacle == REASON_QUEUED && job->state != JOB_NEW,
            "%s is fine, and does not go on", job->name);
    REQUIRE(!is_anew || (is_uninspected(job) && job->complete == !check->regular &&
                         job->evidence.renamed == (was->evidence.renamed && is_same_file)),
            "%s has changed, and what was known of it still counts", job->name);
}

/* `complete` is asked if that could end a wait. */
static void check_inspected(const struct job *job, bool may_ask)
{
    const struct queue_config *config = &job->queue->config;
    bool asks = may_ask && !job->refusal && config->solver && config->solver->has_complete &&
                places_may_resume(job) && job->stamp.size <= config->max_input;
    REQUIRE(asks ? job->state == JOB_INSPECTING && job->attempt && job->attempt->pending == 1 &&
                       !job->attempt->probed
                 : job->inspected && job->retries == 0 && job->obstacle == REASON_QUEUED &&
                       !places_is_in_flight(job),
            "`complete` is %s about %s", asks ? "not asked" : "asked", job->name);
}

static bool has_failed_as(const struct job *job, enum verdict verdict, const char *message)
{
    const struct outcome *outcome = &job->attempt->call.task.outcome;
    return job->state == JOB_SOLVED && outcome->verdict == verdict &&
           strstr(outcome->diagnostic->message, message);
}

/* A job that is claimed gets a worker, unless its outcome is plain without one. */
static bool is_rightly_claimed(const struct job *job, const struct file_check *check)
{
    if (job->cancelled)
        return has_failed_as(job, VERDICT_CANCELLED, "cancelled by an operator");
    if (check->input.refusal || job->refusal)
        return has_failed_as(job, VERDICT_REFUSED, check->input.refusal ? "" : job->refusal);
    if (strcmp(job->home->config.workflow.output, "{name}.r") == 0 &&
        strlen(names_base(job->name)) >= NAMES_LIMIT)
        return has_failed_as(job, VERDICT_REFUSED,
                             "'output = {name}.r' gives it no file name of at most 200 bytes");
    if (job->stamp.size > check->max_input)
        return has_failed_as(job, VERDICT_REFUSED, "max_input");
    return job->state == JOB_CLAIMED ||
           (queue_is_root(job->queue) && !job->inspected && !places_is_in_flight(job));
}

static void check_read(const struct job *job, const struct job *was, const struct file_check *check)
{
    bool is_shown = !check->input.refusal && job->stamp.size <= check->max_input;
    if (was->state == JOB_CLAIMING)
        REQUIRE(is_rightly_claimed(job, check), "%s is solved, or not, against the rules",
                job->name);
    else if (is_shown && queue_is_root(was->queue) && job->attempt && job->attempt->probed)
        REQUIRE(job->attempt->pending > 0, "%s waits for no probe", job->name);
    else
        check_inspected(job, is_shown);
}

static void check_obstacle(const struct job *job, unsigned retries, const struct file_check *check)
{
    char cause[1024];
    const char *name = names_base(job->name);
    if (check->finding == FOUND_ERROR) {
        check_error(job, retries, check->error, check->area);
    } else if (check->finding == FOUND_WRITER) {
        check_block(job, retries, REASON_WRITER, job->id ? "its input is open for writing" : NULL);
    } else if (check->finding == FOUND_DOWNLOAD) {
        check_block(job, retries, REASON_DOWNLOADING, NULL);
    } else if (check->finding == FOUND_NO_MARKER) {
        check_block(job, retries, REASON_MARKER, NULL);
    } else if (check->finding == FOUND_NO_DIGEST) {
        snprintf(cause, sizeof cause,
                 "%s" DIGEST_MARKER " holds no digest for it, or may not be read", name);
        check_block(job, retries, REASON_CHECKSUM, cause);
    } else {
        snprintf(cause, sizeof cause, "its checksum is %s, which does not match %s" DIGEST_MARKER,
                 checksum_digest(job->checksum), name);
        check_block(job, retries, REASON_CHECKSUM, cause);
    }
    REQUIRE(!job->inspected || (job->obstacle != REASON_MARKER && job->obstacle != REASON_CHECKSUM),
            "each try of %s, which lacks its marker, will be a claim", job->name);
}

static void expect_lines(const struct job *job, const struct file_check *check,
                         enum finding finding)
{
    if (check->unleased && !has_warned_of_leases)
        lines_expect(LEVEL_WARNING,
                     "cannot ask whether in/%s is open for writing, which takes CAP_LEASE and a "
                     "local disk; only events and time protect such files",
                     names_join(job->home->name, job->name).text);
    has_warned_of_leases |= check->unleased;
    if (finding == FOUND_NOTHING && job->id)
        lines_expect(LEVEL_ERROR,
                     "the input of %s has been removed from work/jobs/%s; the job is dropped",
                     job->name, job->home->name);
}

/* An error that is the disk's or the folder's stops the queue. Of the others, the one that fills
 * the budget has the folders examined. Returns whether the queue must back off. */
static bool expect_for_queue(const struct job *job, const struct file_check *check)
{
    if (is_of_whole_disk(check->error) || job->home->folder_problem)
        return true;
    if (job->retries == 0 && queue_count(job->queue, JOB_BLOCKED) + 1 == loop.core->budgets.blocked)
        scans_want_examined(job->home);
    return false;
}

WATCH(void, job_end_check, (struct job * job, struct file_check *check))
{
    const struct before before = before_of(job);
    const struct job copy = *job, *was = &copy;
    bool claims = check->id && !job->id;
    bool is_stale = claims ? check->finding == FOUND_CHANGED : job->dirty;
    enum finding finding = is_stale ? FOUND_CHANGED : check->finding;
    bool is_read = finding == FOUND_UNCHANGED && (claims || !job->touched) && !job->behind &&
                   (job->state == JOB_INSPECTING || job->state == JOB_CLAIMING);
    bool is_wanted = check->id || scans_would_take(job->home, job->name);
    bool backs_off = finding == FOUND_ERROR && !check->id && expect_for_queue(job, check);
    STORY_MEETS(job->state, check->finding, job->id != 0, job->dirty, job->outdated, job->touched,
                job->behind);
    STORY_MEETS(finding, strlen(names_base(job->name)) == NAMES_LIMIT, check->needs_marker);
    expect_lines(job, check, finding);
    REAL(job_end_check)(job, check);

    if (finding == FOUND_ERROR)
        check_back_off(was->queue, &before, backs_off);
    check_shrinking(&before, finding == FOUND_ERROR ? check->error : 0);
    if (claims)
        check_claimed(job, was, check);
    if (finding == FOUND_NOTHING)
        REQUIRE(places_freed() > before.freed, "a file has gone, and its job stays");
    else if (was->outdated && !(is_read && was->state == JOB_CLAIMING))
        REQUIRE(!check_reconsidered(job, &before, is_wanted) || job->state < JOB_BLOCKED,
                "%s sleeps through new settings", job->name);
    else if (is_stale)
        REQUIRE(job->state == JOB_NEW && job->unchanged_since == was->unchanged_since &&
                    job->touched == (claims || was->touched) &&
                    job->obstacle == (claims ? REASON_QUEUED : was->obstacle),
                "%s has changed since the disk saw it, and that answer counts", job->name);
    else if (is_read)
        check_read(job, was, check);
    else if (finding == FOUND_UNHASHED)
        REQUIRE(job->hashing && job->obstacle == REASON_QUEUED && job->retries == 0,
                "%s has its marker, and is still blocked", job->name);
    else if (finding != FOUND_CHANGED && finding != FOUND_UNCHANGED)
        check_obstacle(job, claims ? 0 : was->retries, check);
    else if (!claims)
        check_stamped(job, was, check);
}

/* Calls */

static bool is_postponed(const struct call *call)
{
    const struct attempt *attempt = call->job->attempt;
    bool any = call->task.outcome.verdict == VERDICT_POSTPONED;
    for (size_t i = 0; attempt->probed && i < attempt->probed->probed_count; i++)
        any |= attempt->probes[i].task.outcome.verdict == VERDICT_POSTPONED;
    return any;
}

WATCH(void, job_call_done, (struct call * call))
{
    struct job *job = call->job;
    const struct before before = before_of(job);
    const struct job copy = *job, *was = &copy;
    const struct task task = call->task;
    bool solves = task.kind == TASK_SOLVE, is_last = solves || job->attempt->pending == 1;
    bool is_failed = is_last && is_postponed(call);
    bool is_wanted = job->id || scans_would_take(job->home, job->name);
    STORY_MEETS(task.kind, is_last, is_failed, job->dirty, job->outdated, task.outcome.unusable);
    REAL(job_call_done)(call);

    if (!is_last)
        REQUIRE(job->state == JOB_INSPECTING, "%s does not wait for all its probes", job->name);
    else if (!solves && was->outdated)
        check_reconsidered(job, &before, is_wanted);
    else if (!solves && was->dirty)
        REQUIRE(job->state == JOB_NEW, "%s has changed, and its inspection counts", job->name);
    else if (is_failed)
        check_block(job, was->retries, REASON_STUCK, verdict_name(VERDICT_POSTPONED));
    else if (!solves)
        check_inspected(job, task.kind == TASK_PROBE);

    if (solves && !is_failed)
        REQUIRE(job->state == JOB_SOLVED && job->queue->backoffs == 0 &&
                    job->queue->cost == schedule_estimate(before.cost, task.outcome.nanoseconds),
                "'%s' learns the wrong thing from a job", job->queue->name);
    else
        check_back_off(was->queue, &before, solves && task.outcome.unusable);
}

/* A file is cancelled as soon as it has been checked. */
WATCH(void, job_cancel, (struct job * job))
{
    const struct job copy = *job, *was = &copy;
    REAL(job_cancel)(job);
    if (was->state == JOB_CLAIMED)
        REQUIRE(job->state == JOB_SOLVED, "%s is cancelled, and still waits for a worker",
                job->name);
    else if (was->cancelled || !places_may_cancel(was))
        REQUIRE(job->state == was->state && job->cancelled == was->cancelled,
                "a cancel disturbs %s", job->name);
    else
        REQUIRE(job->cancelled && !job->refusal && !job->hashing &&
                    (job->state < JOB_BLOCKED || job->retries > was->retries) &&
                    job->state != JOB_SETTLING && job->state != JOB_SETTLED,
                "%s is cancelled, and goes on waiting", job->name);
}

/* Publishing */

static void expect_outcome_line(const struct job *job, const struct delivery *delivery)
{
    const struct record *record = &delivery->record;
    struct path path = names_join(job->home->name, job->name);
    if (job->attempt->recovered)
        lines_expect(LEVEL_INFO,
                     "job %016" PRIu64 " %s: %s before the last stop, and published now", job->id,
                     path.text, delivery->failed ? "failed" : "solved");
    else if (delivery->failed)
        lines_expect(LEVEL_NOTICE, "job %016" PRIu64 " %s: failed: %s", job->id, path.text,
                     record->message);
    else
        lines_expect(LEVEL_INFO,
                     "job %016" PRIu64 " %s: solved by %s in %.3f ms, %" PRIu64
                     " bytes in, %zu out",
                     job->id, path.text, record->solver, (double)record->duration / 1000,
                     delivery->stamp.size, delivery->size);
}

WATCH(void, job_end_commit, (struct delivery * delivery))
{
    struct job *job = delivery->owner;
    const struct before before = before_of(job);
    const struct job copy = *job, *was = &copy;
    bool is_done = delivery->step == STEP_DONE;
    int error = is_done ? 0 : delivery->error;
    enum area area = delivery->area;
    if (is_done) {
        expect_outcome_line(job, delivery);
        reports_on_outcome(delivery);
    }
    REAL(job_end_commit)(delivery);
    if (!is_done)
        check_error(job, was->retries, error, area);
    check_shrinking(&before, error);
    check_back_off(was->queue, &before, false);
    REQUIRE(!is_done || loop.core->progress, "a job has ended, and that counts as no progress");
}
