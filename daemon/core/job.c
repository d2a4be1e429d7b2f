/* A job's whole life, from the first sight of its file to the publishing of its outcome.
 *
 *     in in/        NEW ─▶ CHECKING ─▶ SETTLING ─▶ SETTLED ─▶ INSPECTING ─▶ READY ─▶ CLAIMING
 *                    ▲                  │    ▲                     │                     │
 *                    │                BEHIND └─── `resume_wait` ───┘                     │
 *                    └── BLOCKED ◀── a writer, a download or an error, at any check      │
 *                                                                                        │
 *     in work/jobs/    published ◀─ COMMITTING ◀─ SOLVED ◀─ RUNNING ◀─ CLAIMED ◀─────────┘
 *                                        └──▶ POSTPONED ◀──────┘
 *                                                 └──▶ READY, or SOLVED if it is on disk
 *
 * The sections below are in that order. When all goes well, a job passes through these:
 *
 *     job_add()                            scan.c has an event or a listing with its name
 *     job_begin_check(), job_end_check()   the disk looks at the file, in a batch of core.c's
 *     advance(), job_wake()                it waits for its time
 *     inspect()                            a second check has read it, for probes and `complete`
 *     take_claim(), solve()                a third check has renamed it into work/jobs/
 *     job_started(), job_call_done()       an executor runs it, when policy.c says so
 *     job_begin_commit(), job_end_commit() spool/deliver.c files the input and publishes the draft
 *
 * A file whose marker holds a digest goes from INSPECTING to UNHASHED and HASHING, a slice at a
 * time, and is then inspected again. A result that has a next queue is published by becoming a job
 * there, which starts at NEW with its id.
 *
 * A file that changes starts again at SETTLING. A job that the machine fails is POSTPONED, never
 * failed. A claimed job never goes back to in/: if it has to settle or be inspected again, it does
 * so in work/jobs/. */
#include "core/job.h"

#include "base/log.h"
#include "catalog/router.h"
#include "core/policy.h"
#include "core/queue.h"
#include "core/scan.h"
#include "pool/blame.h"
#include "spool/history.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* A file's creation is announced before its creator counts as a writer. */
#define LEAST_SETTLE_WHEN_EMPTY 100 /* ms */

#define TITLE "job %016" PRIu64 " %s%s%s"
#define PATH_OF(job) (job)->home->name, queue_is_root((job)->home) ? "" : "/", (job)->name
#define TITLE_OF(job) (job)->id, PATH_OF(job)

static void advance(struct job *job);
static void block(struct job *job, enum reason obstacle, char *cause);

/* Its parts */

static struct attempt *attempt_of(struct job *job)
{
    if (!job->attempt) {
        job->attempt = memory_zeroed(sizeof *job->attempt);
        job->attempt->input.payload = PAYLOAD_NONE;
    }
    return job->attempt;
}

/* It is taken up by the next core_run(), so no executor is ever called from inside itself. */
static void on_call_done(struct task *task)
{
    list_append(&CONTAINER_OF(task, struct call, task)->job->core->done, &task->link);
}

static void prepare_call(struct job *job, struct call *call, enum task_kind kind,
                         struct solver_config *config)
{
    solver_config_hold(config);
    solver_config_release(call->task.config);
    outcome_free(&call->task.outcome);
    *call = (struct call){.task = {.kind = kind,
                                   .config = config,
                                   .name = job->name,
                                   .input = &job->attempt->input.payload,
                                   .done = on_call_done,
                                   .throttled = &job->queue->throttled,
                                   .past = call->task.past},
                          .job = job};
}

static void clear_call(struct call *call)
{
    solver_config_release(call->task.config);
    outcome_free(&call->task.outcome);
    *call = (struct call){.task.past = call->task.past};
}

static void clear_probes(struct attempt *attempt)
{
    if (!attempt || !attempt->probed)
        return;
    for (size_t i = 0; i < attempt->probed->probed_count; i++)
        clear_call(&attempt->probes[i]);
    free(attempt->probes);
    queues_release(attempt->probed);
    attempt->probes = NULL;
    attempt->probed = NULL;
}

/* What the next attempt should know is kept: the probes that have answered, a claimed job's past on
 * other machines, and the size of its result. */
static void end_attempt(struct job *job, bool for_good)
{
    struct attempt *attempt = job->attempt;
    if (!attempt)
        return;
    input_free(&attempt->input);
    clear_call(&attempt->call);
    buffer_free(&attempt->error_text);
    free(attempt->message);
    attempt->message = NULL;
    if (for_good || (!job->id && !attempt->probed)) {
        clear_probes(attempt);
        free(attempt);
        job->attempt = NULL;
    }
}

bool job_is_drafted(const struct job *job)
{
    return job->attempt && job->attempt->delivery.step != STEP_DRAFT;
}

static bool is_in_flight(const struct job *job)
{
    return job->state == JOB_CHECKING || job->state == JOB_INSPECTING ||
           job->state == JOB_HASHING || job->state == JOB_CLAIMING;
}

static void set_obstacle(struct job *job, enum reason obstacle)
{
    job->home->blocked -= job->obstacle != REASON_QUEUED;
    job->home->blocked += obstacle != REASON_QUEUED;
    job->obstacle = obstacle;
}

/* Arrival */

struct job *job_first_named(const struct queue *home, const char *name)
{
    struct table_node *entry = table_find(&home->names, name);
    return entry ? CONTAINER_OF(entry, struct job, entry) : NULL;
}

static struct job *last_named(const struct queue *home, const char *name)
{
    struct job *job = job_first_named(home, name);
    while (job && job->successor)
        job = job->successor;
    return job;
}

struct job *job_find(const struct queue *home, const char *name)
{
    struct job *job = last_named(home, name);
    return job && !job->id ? job : NULL;
}

static void link_name(struct job *job)
{
    struct job *earlier = last_named(job->home, job->name);
    job->behind = earlier != NULL;
    if (earlier)
        earlier->successor = job;
    else
        table_add(&job->home->names, &job->entry, job->name);
}

static void unlink_name(struct job *job)
{
    struct table *names = &job->home->names;
    struct job *successor = job->successor;
    if (job->behind) {
        struct job *earlier = job_first_named(job->home, job->name);
        while (earlier->successor != job)
            earlier = earlier->successor;
        earlier->successor = successor;
        return;
    }
    table_remove(names, &job->entry);
    if (successor) {
        table_add(names, &successor->entry, successor->name);
        successor->behind = false;
        if (successor->state == JOB_BEHIND)
            advance(successor);
    }
}

struct job *job_add(struct queue *home, const char *name)
{
    size_t size = strlen(name) + 1;
    struct job *job = memory_zeroed(sizeof *job + size);
    *job = (struct job){.core = home->core, .home = home};
    memcpy(job->name, name, size);
    link_name(job);
    home->waiting++;
    job->core->progress = true;
    queue_place(home, job, JOB_NEW, 0);
    return job;
}

static void set_id(struct job *job, uint64_t id)
{
    job->id = id;
    job->claimed_at = job->core->now;
    job->home->waiting--;
    job->home->claimed++;
}

/* It goes ahead of a file of its name in in/, which might wait for ever. */
static struct job *add_claimed(struct queue *home, const struct label *label)
{
    struct job *waiting = job_find(home, label->name);
    if (waiting)
        unlink_name(waiting);
    struct job *job = job_add(home, label->name);
    set_id(job, label->id);
    job->shortened = label->shortened;
    if (waiting)
        link_name(waiting);
    if (waiting && waiting->state > JOB_BEHIND && waiting->state < JOB_BLOCKED &&
        !is_in_flight(waiting))
        advance(waiting);
    return job;
}

void job_recover(struct queue *home, const struct delivery *left)
{
    struct job *job = add_claimed(home, &left->label);
    job->has_marker = left->has_marker;
    if (left->step != STEP_DRAFT) {
        attempt_of(job)->delivery = *left;
        job->attempt->recovered = true;
        advance(job);
    }
}

void job_recheck(struct job *job)
{
    if (is_in_flight(job))
        job->dirty = true;
    else if (job->state != JOB_NEW)
        queue_place(job->queue, job, JOB_NEW, 0);
}

void job_event(struct job *job, enum file_event event)
{
    struct evidence before = job->evidence;
    if (event == FILE_CREATED)
        job->evidence = (struct evidence){.created = true};
    else if (event == FILE_RENAMED)
        job->evidence = (struct evidence){.renamed = true};
    else if (event == FILE_WRITTEN)
        job->evidence = (struct evidence){.created = before.created, .writing = true};
    else if (event == FILE_CLOSED)
        job->evidence = (struct evidence){.renamed = before.renamed};

    if (event == FILE_RENAMED)
        job->stamp.inode = 0; /* Whatever file is found next is the one that was renamed. */

    /* Only the first of many writes costs a check. The close that follows them gets another. */
    if (event == FILE_WRITTEN && before.writing)
        return;
    /* A downloader that has stalled closes its file long after the last write, and then pauses. So
     * the wait starts again even if the file is as it was. */
    job->touched |= event != FILE_TOUCHED;
    job->retries = 0;
    job_recheck(job);
}

/* Waiting */

static void forget_inspection(struct job *job)
{
    job->inspected = job->cancelled = false;
    clear_probes(job->attempt);
    free(job->refusal);
    job->refusal = NULL;
    job->hashing = false;
    free(job->checksum);
    job->checksum = NULL;
}

static bool needs_marker(const struct job *job)
{
    return !job->id && !job->cancelled && job->home->config.workflow.marker[0];
}

static void clear_obstacle(struct job *job)
{
    set_obstacle(job, REASON_QUEUED);
    job->retries = 0;
}

static int64_t settle_ends(const struct job *job)
{
    int64_t settle = needs_marker(job) ? 0 : job->queue->config.settle;
    bool too_short = job->stamp.size == 0 && settle < LEAST_SETTLE_WHEN_EMPTY;
    return job->unchanged_since + (too_short ? LEAST_SETTLE_WHEN_EMPTY : settle);
}

/* A writer may come back to a file that it made in place, or to an empty placeholder. A marker
 * stands in for all waiting. */
static bool may_be_resumed(const struct job *job)
{
    bool vouched_for =
        job->complete || needs_marker(job) || (job->evidence.renamed && job->stamp.size > 0);
    return !job->waited && !vouched_for &&
           job->core->now < job->unchanged_since + job->queue->config.resume_wait;
}

static void wait_until(struct job *job, int64_t due, bool resumable)
{
    job->resumable = resumable;
    clear_obstacle(job);
    queue_place(job->queue, job, JOB_SETTLING, due);
}

/* An earlier daemon's result goes where the settings now say, once they are known. */
static void advance_drafted(struct job *job)
{
    const struct queue_config *config = &job->home->config;
    struct delivery *delivery = &job->attempt->delivery;
    bool undecided = delivery->redirected && !delivery->result.text[0];
    if (undecided && config->problem) {
        block(job, REASON_STUCK, memory_string(config->problem));
        return;
    }
    if (undecided)
        deliver_redirect(delivery, &config->workflow);
    queue_place(job->queue, job, JOB_SOLVED, 0);
}

/* Puts a job that nobody is working on where it waits for the next thing that it needs. */
static void advance(struct job *job)
{
    struct queue *queue = job->inspected ? job->queue : job->home;
    /* Cancelled jobs go first; then claimed ones; then the oldest file. */
    int64_t turn = job->cancelled ? INT64_MIN
                   : job->id      ? INT64_MIN + (int64_t)job->id
                                  : job->stamp.modified;
    if (queue != job->queue)
        queue_place(queue, job, JOB_NEW, 0);

    if (!job_is_drafted(job) && !job->waited && job->core->now < settle_ends(job)) {
        wait_until(job, settle_ends(job), false);
    } else if (job->behind) {
        queue_place(queue, job, JOB_BEHIND, 0);
    } else if (job_is_drafted(job)) {
        advance_drafted(job);
    } else if (job->hashing && !checksum_digest(job->checksum)) {
        queue_place(queue, job, JOB_UNHASHED, 0);
    } else if (!job->inspected &&
               (queue_is_root(queue) || needs_marker(job) || may_be_resumed(job))) {
        queue_place(queue, job, JOB_SETTLED, turn);
    } else if (may_be_resumed(job)) {
        wait_until(job, job->unchanged_since + queue->config.resume_wait, true);
    } else {
        job->waited = true;
        queue_place(queue, job, JOB_READY, turn);
    }
}

/* Nothing announces the end of most obstacles, so it is tried again: soon at first, then seldom.
 * Takes over `cause`, which is logged when it is new; NULL is not logged. */
static void block(struct job *job, enum reason obstacle, char *cause)
{
    if (cause && (!job->cause || strcmp(job->cause, cause) != 0)) {
        if (job->id)
            log_warning(TITLE ": waits, and will be tried again: %s", TITLE_OF(job), cause);
        else if (job->queue->backoffs == 0) /* Or else it has been said. */
            log_error("cannot take in/%s%s%s: %s; it stays there, and will be tried again",
                      PATH_OF(job), cause);
    }
    if (cause) {
        free(job->cause);
        job->cause = cause;
    }
    if (job_is_drafted(job))
        outcome_drop_result(&job->attempt->call.task.outcome);
    else
        end_attempt(job, false);
    set_obstacle(job, obstacle);
    queue_place(job->queue, job, job->id ? JOB_POSTPONED : JOB_BLOCKED,
                job->core->now + queue_delay(job->queue, job->retries++));
}

static void block_for_error(struct job *job, int error, enum area area)
{
    bool whole_disk = error == -ENOSPC || error == -EDQUOT || error == -EROFS;
    const char *folder = area == AREA_WORK ? "work/" HISTORY_FOLDER : spool_area_name(area);
    block(job, REASON_STUCK,
          error == -ESTALE ? memory_string("its input has changed")
          : whole_disk || !job->id
              ? memory_string(strerror(-error))
              : memory_format("%s/%s: %s", folder, job->home->name, strerror(-error)));
    struct executor *local = job->core->local;
    if ((error == -EMFILE || error == -ENFILE) && local->shrink)
        local->shrink(local);
    if (job->id)
        return;
    /* A scan may find what many files have in common. Only a first failure asks for one, since the
     * scan has the others tried again. */
    if (whole_disk || job->home->folder_problem)
        queue_back_off(job->queue);
    else if (job->retries == 1 &&
             queue_count(job->queue, JOB_BLOCKED) == job->core->budgets.blocked)
        queue_want_scan(job->home, true);
}

static bool has_producer(const struct job *job)
{
    return job->obstacle == REASON_WRITER || job->obstacle == REASON_DOWNLOADING;
}

static bool is_stamped(const struct job *job)
{
    return job->stamp.changed != 0;
}

void job_wake(struct job *job)
{
    if (has_producer(job) || job->touched || !(is_stamped(job) || job_is_drafted(job)))
        queue_place(job->queue, job, JOB_NEW, 0);
    else
        advance(job);
}

void job_reconsider(struct job *job)
{
    if (is_in_flight(job)) {
        job->outdated = true;
    } else if (!job->id && !scan_accepts(job->home, job->name)) {
        job_free(job);
    } else if (job->state < JOB_CLAIMING || job->state >= JOB_BLOCKED) {
        /* Other solvers may answer otherwise, and their queues wait for longer. */
        forget_inspection(job);
        if (job->state >= JOB_BLOCKED) /* Its back-off may be longer than `rescan` is now. */
            job_wake(job);
        else if (job->state != JOB_NEW)
            advance(job);
    }
}

/* Checks, of which the last is the claim */

static void ask_for_marker(struct job *job, struct file_check *check)
{
    const struct queue_config *config = &job->home->config;
    check->needs_marker = true;
    bool is_read =
        job->stamp.size <= config->max_input && strlen(names_base(job->name)) <= NAMES_LIMIT;
    if (!job->checksum && is_read)
        job->checksum = checksum_new(config->workflow.marker);
    check->checksum = job->checksum;
}

struct file_check job_begin_check(struct job *job)
{
    const struct queue_config *config = &job->queue->config;
    struct file_check check = {
        .owner = job,
        .queue = job->home->name,
        .name = job->name,
        .id = job->id,
        .shortened = job->shortened,
        .stamp = job->stamp,
        .evidence = job->evidence,
        .controls = job->id ? NULL : downloads_find(&job->home->downloads, job->name),
        .workflow = &job->home->workflow,
    };
    job->dirty = job->outdated = false;
    if (job->state != JOB_NEW && needs_marker(job))
        ask_for_marker(job, &check);
    if (job->state == JOB_UNHASHED) {
        check.kind = CHECK_HASH;
        check.controls = NULL; /* They last only as long as an intake batch. */
        queue_place(job->queue, job, JOB_HASHING, 0);
    } else if (job->state == JOB_NEW) {
        /* No write announces the writer of a file that was renamed while open. */
        bool may_be_open = has_producer(job) || (job->evidence.renamed && config->settle > 0);
        check.kind = may_be_open ? CHECK_READ : CHECK_STAT;
        queue_place(job->queue, job, JOB_CHECKING, 0);
    } else if (job->state == JOB_SETTLED) {
        /* Even with nobody to ask, this finds a writer, so that `status` can name it. */
        bool asks =
            queue_is_root(job->queue) || (config->solver->has_complete && may_be_resumed(job));
        check.kind = CHECK_READ;
        check.max_input = asks ? config->max_input : 0;
        queue_place(job->queue, job, JOB_INSPECTING, 0);
    } else {
        check.kind = CHECK_CLAIM;
        check.max_input = job->refusal || job->cancelled ? 0 : config->max_input;
        check.takes_any_marker = job->cancelled && !job->id && check.workflow->marker[0];
        if (job->cancelled)
            attempt_of(job)->delivery.size = 0;
        check.result_size = attempt_of(job)->delivery.size;
        /* The job keeps the config that it was read for, whatever a reload does meanwhile. */
        if (config->solver)
            prepare_call(job, &job->attempt->call, TASK_SOLVE, config->solver);
        job->evidence.renamed = false; /* It must not vouch for the next file of this name. */
        queue_place(job->queue, job, JOB_CLAIMING, 0);
    }
    return check;
}

static void take_claim(struct job *job, const struct file_check *check)
{
    set_id(job, check->id);
    job->stamp = check->stamp;
    if (job->dirty && scan_accepts(job->home, job->name)) /* The name may be in use again. */
        job_add(job->home, job->name)->evidence = job->evidence;
    job->evidence = (struct evidence){0};
    job->has_marker = check->took_marker;
    /* The rename may have taken another file than the one that the stamp is of. */
    job->dirty = job->touched = check->finding == FOUND_CHANGED;
    clear_obstacle(job);
    free(job->cause); /* While its queue backed off, that may not have been logged. */
    job->cause = NULL;
}

static void take_stamp(struct job *job, const struct file_check *check)
{
    /* An earlier daemon has done the waiting for a job that it claimed. */
    bool recovered = job->id && !is_stamped(job);
    /* With events lost, another file may have taken the place of the one that was renamed. */
    if (job->stamp.inode &&
        (check->stamp.inode != job->stamp.inode || check->stamp.size != job->stamp.size))
        job->evidence.renamed = false;
    job->stamp = check->stamp;
    job->unchanged_since = job->core->now;
    job->touched = false;
    forget_inspection(job);
    job->waited = recovered;
    job->complete = !check->regular; /* Nobody appends to a link or a FIFO. */
}

/* For a job that is back from the disk or from its inspection, with more to wait for. */
static void requeue(struct job *job)
{
    clear_probes(job->attempt);
    end_attempt(job, false);
    if (job->dirty)
        queue_place(job->queue, job, JOB_NEW, 0);
    else
        advance(job);
    if (job->outdated)
        job_reconsider(job);
}

/* The next try is an inspection, which takes nothing from the queue's claims. */
static void block_for_marker(struct job *job, enum finding finding)
{
    const char *name = names_base(job->name), *ending = job->home->config.workflow.marker;
    job->inspected = false;
    if (finding == FOUND_NO_MARKER)
        block(job, REASON_MARKER, NULL);
    else if (finding == FOUND_NO_DIGEST)
        block(job, REASON_CHECKSUM,
              memory_format("%s%s holds no digest for it, or may not be read", name, ending));
    else
        block(job, REASON_CHECKSUM,
              memory_format("its checksum is %s, which does not match %s%s",
                            checksum_digest(job->checksum), name, ending));
}

static void inspect(struct job *job, uint64_t max_input);
static void solve(struct job *job, uint64_t max_input);

void job_end_check(struct job *job, struct file_check *check)
{
    if (check->unleased && !job->core->warned_of_leases) {
        log_warning("cannot ask whether in/%s%s%s is open for writing, which takes CAP_LEASE and a "
                    "local disk; only events and time protect such files",
                    PATH_OF(job));
        job->core->warned_of_leases = true;
    }
    if (check->id && !job->id)
        take_claim(job, check);

    enum finding finding = job->dirty ? FOUND_CHANGED : check->finding;
    bool is_read = job->state == JOB_INSPECTING || job->state == JOB_CLAIMING;
    if (finding == FOUND_UNCHANGED && !job->touched && !job->behind && is_read) {
        attempt_of(job)->input = check->input;
        (job->state == JOB_INSPECTING ? inspect : solve)(job, check->max_input);
        return;
    }
    input_free(&check->input);

    if (finding == FOUND_NOTHING) {
        if (job->id)
            log_error("the input of %s has been removed from work/jobs/%s; the job is dropped",
                      job->name, job->home->name);
        job_free(job);
        return;
    }
    if (finding == FOUND_CHANGED || finding == FOUND_UNCHANGED) {
        /* The wait starts only once a writer is known to have gone. */
        bool anew = finding == FOUND_CHANGED || job->touched || job->obstacle == REASON_WRITER;
        if (anew && !job->dirty)
            take_stamp(job, check);
        if (!job->dirty) {
            job->waited |= check->marked;
            set_obstacle(job, REASON_QUEUED);
        }
        requeue(job);
        return;
    }
    if (finding == FOUND_UNHASHED) {
        job->hashing = true;
        clear_obstacle(job);
        requeue(job);
        return;
    }
    if (finding == FOUND_ERROR)
        block_for_error(job, check->error, check->area);
    else if (finding == FOUND_NO_MARKER || finding == FOUND_NO_DIGEST || finding == FOUND_MISMATCH)
        block_for_marker(job, finding);
    else if (finding == FOUND_DOWNLOAD)
        block(job, REASON_DOWNLOADING, NULL);
    else
        block(job, REASON_WRITER, job->id ? memory_string("its input is open for writing") : NULL);
    if (job->outdated)
        job_reconsider(job);
}

/* Inspection: which solver takes it, and whether it is whole */

static void ask(struct job *job, struct call *call, enum task_kind kind, struct queue *queue)
{
    prepare_call(job, call, kind, queue->config.solver);
    job->attempt->pending++;
    queue_add_call(queue, call);
}

static void finish_inspection(struct job *job)
{
    job->inspected = true;
    clear_obstacle(job);
    requeue(job);
}

static void ask_if_complete(struct job *job)
{
    const struct queue_config *config = &job->queue->config;
    if (config->solver->has_complete && may_be_resumed(job) && job->stamp.size <= config->max_input)
        ask(job, &job->attempt->call, TASK_COMPLETE, job->queue);
    else
        finish_inspection(job);
}

static void route(struct job *job)
{
    struct attempt *attempt = job->attempt;
    struct route route = {0};
    struct outcome failure = {0};
    for (size_t i = 0; i < attempt->probed->probed_count; i++)
        route_add(&route, attempt->probed->probed[i], &attempt->probes[i].task.outcome);
    const struct queue_config *taker =
        route_decide(&route, attempt->probed, &attempt->input.payload,
                     "drop it into one of the queues:", &failure);
    if (taker) {
        queue_place(queue_routed(job->core, taker->name), job, JOB_INSPECTING, 0);
        clear_probes(attempt);
        ask_if_complete(job);
    } else if (failure.verdict == VERDICT_POSTPONED) {
        block(job, REASON_STUCK, memory_string(failure.diagnostic->message));
    } else {
        job->refusal = memory_string(failure.diagnostic->message);
        finish_inspection(job);
    }
    outcome_free(&failure);
}

/* Those that have answered are not asked again, so a file gets through even on a machine that has
 * no room for all of them at once. */
static void ask_probes(struct job *job)
{
    struct attempt *attempt = job->attempt;
    const struct queues *configs = job->core->configs;
    bool first = !attempt->probed;
    if (first) {
        attempt->probed = queues_hold(job->core->configs);
        attempt->probes = memory_zeroed(configs->probed_count * sizeof(struct call));
    }
    for (size_t i = 0; i < configs->probed_count; i++)
        if (first || attempt->probes[i].task.outcome.verdict == VERDICT_POSTPONED)
            ask(job, &attempt->probes[i], TASK_PROBE,
                queue_named(job->core, configs->probed[i]->name));
    if (attempt->pending == 0)
        route(job);
}

static void inspect(struct job *job, uint64_t max_input)
{
    struct attempt *attempt = job->attempt;
    if (job->outdated || attempt->input.refusal || job->stamp.size > max_input) {
        finish_inspection(job); /* The claim will say why it is refused, if it is. */
    } else if (!queue_is_root(job->queue)) {
        ask_if_complete(job);
    } else {
        ask_probes(job);
    }
}

static void end_inspection_call(struct job *job, const struct task *task)
{
    if (--job->attempt->pending > 0)
        return;
    if (job->dirty || job->outdated) {
        requeue(job);
    } else if (task->kind == TASK_PROBE) {
        route(job);
    } else if (task->outcome.verdict == VERDICT_POSTPONED) {
        block(job, REASON_STUCK, memory_string(task->outcome.diagnostic->message));
    } else {
        job->complete = task->outcome.score > 0; /* One that fails has not said yes. */
        finish_inspection(job);
    }
}

/* Solving */

static void take_outcome(struct job *job)
{
    struct attempt *attempt = job->attempt;
    const struct outcome *outcome = &attempt->call.task.outcome;
    input_free(&attempt->input);
    if (outcome->verdict == VERDICT_POSTPONED) {
        if (outcome->unusable)
            queue_back_off(job->queue);
        block(job, REASON_STUCK, memory_string(outcome->diagnostic->message));
        return;
    }
    job->queue->backoffs = 0;
    attempt->delivery = (struct delivery){
        .label = names_label(job->id, job->home->name, job->name),
        .stamp = job->stamp,
        .failed = outcome->verdict != VERDICT_SOLVED,
        .data = outcome->result,
        .in_file = outcome->in_file,
        .file = outcome->file,
        .size = outcome->size,
        .has_marker = job->has_marker,
    };
    attempt->delivery.label.shortened |= job->shortened;
    if (attempt->delivery.failed) {
        diagnostic_print(outcome->diagnostic, job->name, &attempt->error_text);
        attempt->message = diagnostic_summary(outcome->diagnostic);
        attempt->delivery.data = attempt->error_text.data;
        attempt->delivery.size = attempt->error_text.size;
    } else if (workflow_redirects(&job->home->config.workflow)) {
        deliver_redirect(&attempt->delivery, &job->home->config.workflow);
    }
    queue_place(job->queue, job, JOB_SOLVED, 0);
}

static bool has_result_name(const struct job *job)
{
    const struct workflow *workflow = &job->home->config.workflow;
    if (!workflow->output[0])
        return true;
    struct label label = names_label(job->id, job->home->name, job->name);
    return workflow_name_result(workflow, &label, &(struct file_name){0});
}

static void end_cancelled(struct job *job)
{
    diagnostic_set(outcome_fail(&job->attempt->call.task.outcome, VERDICT_CANCELLED),
                   "cancelled by an operator; 'spoolctl retry' runs it again");
    take_outcome(job);
}

static void solve(struct job *job, uint64_t max_input)
{
    struct task *task = &job->attempt->call.task;
    const char *refusal = job->attempt->input.refusal ? job->attempt->input.refusal : job->refusal;
    if (job->cancelled) {
        end_cancelled(job);
    } else if (refusal) {
        diagnostic_set(outcome_fail(&task->outcome, VERDICT_REFUSED), "%s", refusal);
        take_outcome(job);
    } else if (!has_result_name(job)) {
        diagnostic_set(outcome_fail(&task->outcome, VERDICT_REFUSED),
                       "refused: 'output = %s' gives it no file name of at most %d bytes",
                       job->home->config.workflow.output, NAMES_LIMIT);
        take_outcome(job);
    } else if (job->stamp.size > max_input) {
        blame_input_size(&task->outcome, (int64_t)max_input);
        take_outcome(job);
    } else if (task->config) {
        queue_place(job->queue, job, JOB_CLAIMED, (int64_t)job->id);
    } else {
        job->inspected = false; /* What kept it from being routed has gone. */
        requeue(job);
    }
}

void job_started(struct job *job)
{
    set_obstacle(job, REASON_QUEUED);
    queue_place(job->queue, job, JOB_RUNNING, 0);
}

void job_call_returned(struct call *call)
{
    struct job *job = call->job;
    if (call->task.kind == TASK_SOLVE)
        queue_place(job->queue, job, JOB_CLAIMED, (int64_t)job->id);
    else
        queue_add_call(call->queue, call);
}

void job_call_done(struct call *call)
{
    const struct outcome *outcome = &call->task.outcome;
    if (call->task.kind != TASK_SOLVE) {
        end_inspection_call(call->job, &call->task);
        return;
    }
    if (outcome->verdict != VERDICT_POSTPONED && outcome->nanoseconds > 0) /* A solver has run. */
        policy_note_cost(call->job->queue, outcome->nanoseconds);
    take_outcome(call->job);
}

/* Pausing and cancelling */

void job_recall(struct job *job, enum cancel_scope scope)
{
    struct call *call = &job->attempt->call;
    call->run->executor->cancel(call->run->executor, &call->task, scope);
}

void job_put_back(struct job *job)
{
    requeue(job);
}

void job_cancel(struct job *job)
{
    if (job->state == JOB_RUNNING) {
        job_recall(job, CANCEL_EVEN_IF_STARTED);
    } else if (job->state == JOB_CLAIMED) {
        end_cancelled(job);
    } else if (!job->cancelled && !is_in_flight(job) && job->state != JOB_NEW &&
               job->state != JOB_SOLVED && job->state != JOB_COMMITTING) {
        /* It is claimed like any other, but at once and unread. */
        forget_inspection(job);
        job->cancelled = job->inspected = job->waited = true;
        job_wake(job);
    }
}

/* Publishing */

static struct record record_of(const struct job *job)
{
    const struct task *task = &job->attempt->call.task;
    return (struct record){
        .outcome = verdict_name(task->outcome.verdict),
        .started = (uint64_t)(job->core->now - job->claimed_at),
        .duration = task->outcome.nanoseconds / 1000,
        .solver = task->config ? task->config->solver : "",
        .version = task->config ? task->config->version : "",
        .message = job->attempt->message ? job->attempt->message : "",
    };
}

struct delivery *job_begin_commit(struct job *job)
{
    job->attempt->delivery.record = record_of(job);
    job->attempt->delivery.owner = job;
    queue_place(job->queue, job, JOB_COMMITTING, 0);
    return &job->attempt->delivery;
}

static void log_outcome(const struct job *job)
{
    const struct task *task = &job->attempt->call.task;
    const struct outcome *outcome = &task->outcome;
    if (job->attempt->recovered)
        log_info(TITLE ": %s before the last stop, and published now", TITLE_OF(job),
                 job->attempt->delivery.failed ? "failed" : "solved");
    else if (!outcome->diagnostic)
        log_info(TITLE ": solved by %s in %" PRIu64 ".%03u ms, %" PRIu64 " bytes in, %zu out",
                 TITLE_OF(job), task->config->solver, outcome->nanoseconds / 1000000,
                 (unsigned)(outcome->nanoseconds / 1000 % 1000), job->stamp.size, outcome->size);
    else
        log_notice(TITLE ": failed: %s", TITLE_OF(job), job->attempt->message);
}

void job_end_commit(struct delivery *delivery)
{
    struct job *job = delivery->owner;
    if (delivery->step != STEP_DONE) {
        block_for_error(job, delivery->error, delivery->area);
        return;
    }
    log_outcome(job);
    job->core->progress = true;
    queue_count_outcome(job->home, job->attempt);
    if (delivery->next[0]) {
        struct label next = deliver_next_job(delivery);
        add_claimed(queue_named(job->core, next.queue), &next);
    }
    job_free(job);
}

void job_free(struct job *job)
{
    struct queue *home = job->home;
    unlink_name(job);
    --*(job->id ? &home->claimed : &home->waiting);
    set_obstacle(job, REASON_QUEUED);
    queue_remove(job);
    end_attempt(job, true);
    free(job->refusal);
    free(job->checksum);
    free(job->cause);
    free(job);
}
