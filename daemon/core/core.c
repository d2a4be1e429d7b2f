/* Turns events into steps of jobs and queues, and gathers their next steps into batches.
 *
 * A batch is whatever became due while the one before was out. So a lone job waits for nobody, and
 * a flood shares its system calls, its syncs and its trips to the workers. */
#include "core/core.h"

#include "base/log.h"
#include "core/control.h"
#include "core/job.h"
#include "core/policy.h"
#include "core/queue.h"
#include "core/retention.h"
#include "core/scan.h"

#include <stdlib.h>
#include <string.h>

#define LARGE_RESULT ((size_t)1 << 20)

static struct queue *queue_at(struct list *link)
{
    return CONTAINER_OF(link, struct queue, link);
}

static struct call *call_at(struct list *link)
{
    return CONTAINER_OF(link, struct call, task.link);
}

/* Events */

/* Leaves the entry's path from the queue's folder in *path. */
static struct queue *home_of(const struct core *core, const char *folder, const char *name,
                             struct path *path)
{
    char queue[MANIFEST_NAME_SIZE] = "";
    memcpy(queue, folder, strcspn(folder, "/"));
    *path = names_join(names_within_queue(folder), name);
    return queue_find(core, queue);
}

void core_file_event(struct core *core, const char *folder, const char *name, enum file_event event)
{
    struct path path;
    struct queue *home = home_of(core, folder, name, &path);
    if (home)
        scan_file_event(home, path.text, event);
}

void core_folder_event(struct core *core, const char *folder, const char *name,
                       enum file_event event)
{
    struct path path;
    struct queue *home = folder[0] ? home_of(core, folder, name, &path) : queue_find(core, name);
    if (home && folder[0])
        scan_folder_event(home, path.text, event);
    else if (home && event != FILE_TOUCHED)
        queue_want_scan(home, false);
}

static void scan_all(struct core *core, bool periodic)
{
    core->control.wants_scan = true;
    for (size_t i = 0; i < core->queue_count; i++) {
        if (periodic)
            scan_again(core->queues[i]);
        else
            queue_want_scan(core->queues[i], false);
    }
}

/* A file that has been checked since its rename is known by its stamp. So one queue's flood does
 * not make another's files wait for `resume_wait`. */
static void forget_evidence(struct job *job)
{
    job->evidence = (struct evidence){.renamed = job->evidence.renamed && job->stamp.inode};
}

void core_events_lost(struct core *core)
{
    for (size_t i = 0; i < core->queue_count; i++)
        queue_each_job(core->queues[i], forget_evidence);
    core_request_event(core);
    scan_all(core, false);
}

void core_batch_done(struct batch *batch)
{
    CONTAINER_OF(batch, struct lane, batch)->state = LANE_BACK;
}

static void on_returned(void *core, struct list *tasks)
{
    list_splice_front(&((struct core *)core)->returned, tasks);
}

/* What has come back */

static void take_batch(struct core *core, struct lane *lane)
{
    struct batch *batch = &lane->batch;
    if (batch->requests.wanted)
        control_end_scan(core, &batch->requests);
    for (size_t i = 0; i < batch->scan_count; i++)
        scan_end(batch->scans[i].owner, &batch->scans[i]);
    for (size_t i = 0; i < batch->check_count; i++)
        job_end_check(batch->checks[i].owner, &batch->checks[i]);
    for (size_t i = 0; i < batch->delivery_count; i++)
        job_end_commit(batch->deliveries[i]);
    if (batch->expiry)
        retention_end_step(batch->expiry);
    batch_free(batch);
    lane->state = LANE_FREE;
}

static size_t *workers_of(const struct run *run)
{
    return &(run->kind == TASK_SOLVE ? run->queue->parent : run->queue)->workers[run->kind];
}

static void take_call(struct core *core, struct call *call)
{
    struct run *run = call->run;
    bool local = run->executor == core->local;
    list_remove(&call->task.link);
    policy_charge(run->queue, call->task.outcome.nanoseconds);
    run->queue->parent->remote_jobs -= !local;
    if (--run->pending > 0)
        return;
    *workers_of(run) -= local;
    core->workers[run->kind] -= local;
    list_remove(&run->link);
    free(run);
}

static void take_back(struct core *core)
{
    for (struct lane *lane = core->lanes; lane < core->lanes + LANE_COUNT; lane++)
        if (lane->state == LANE_BACK)
            take_batch(core, lane);
    list_each (link, &core->returned) {
        take_call(core, call_at(link));
        job_call_returned(call_at(link));
    }
    list_each (link, &core->done) {
        take_call(core, call_at(link));
        job_call_done(call_at(link));
    }
}

/* The disk */

static void submit(struct core *core, struct lane *lane)
{
    const struct batch *batch = &lane->batch;
    if (!batch_scans(batch) && !batch->expiry && batch->check_count + batch->delivery_count == 0)
        return;
    lane->state = LANE_OUT;
    core->submit(core->owner, &lane->batch);
}

static void add_checks(struct batch *batch, struct queue *queue)
{
    for (bool refilling = false; policy_may_claim(queue, refilling); refilling = true)
        batch_add_check(batch, job_begin_check(queue_first(queue, JOB_READY)));
    while (policy_may_inspect(queue))
        batch_add_check(batch, job_begin_check(queue_first(queue, JOB_SETTLED)));

    size_t stats = 0;
    for (; stats < queue->core->budgets.stats && queue_count(queue, JOB_NEW) > 0; stats++)
        batch_add_check(batch, job_begin_check(queue_first(queue, JOB_NEW)));
    queue->all_checked = stats > 0 && queue_count(queue, JOB_NEW) == 0;
}

/* The queues from the first up to `last` have had their turn. */
static void rotate(struct core *core, struct list *last)
{
    list_remove(&core->active);
    list_append(last->next, &core->active);
}

static void start_intake(struct core *core, struct lane *lane)
{
    struct batch *batch = &lane->batch;
    control_begin_scan(core, &batch->requests);
    list_each (link, &core->active) {
        struct queue *queue = queue_at(link);
        queue->workflow = queue->config.workflow;
        scan_begin(queue, batch);
        add_checks(batch, queue);
        if (batch->check_count >= core->budgets.checks) {
            rotate(core, link);
            break;
        }
    }
    submit(core, lane);
}

/* A slice for each queue, so that they take turns; as do the files of one queue. */
static void start_hashes(struct core *core, struct lane *lane)
{
    list_each (link, &core->active) {
        const struct queue *queue = queue_at(link);
        while (queue_count(queue, JOB_UNHASHED) > 0 &&
               queue_count(queue, JOB_HASHING) < core->budgets.hashes &&
               queue->bytes[JOB_HASHING] < CHECKSUM_SLICE)
            batch_add_check(&lane->batch, job_begin_check(queue_first(queue, JOB_UNHASHED)));
    }
    submit(core, lane);
}

static bool is_large(const struct job *job)
{
    return job->bytes > LARGE_RESULT;
}

static bool is_small(const struct job *job)
{
    return !is_large(job);
}

/* Results that are redirected may share a name, and the later one must be published last. */
static bool may_overtake(const struct job *job)
{
    return is_small(job) && !job->attempt->delivery.redirected;
}

static void add_deliveries(struct core *core, struct batch *batch,
                           bool (*belongs)(const struct job *job), size_t most)
{
    size_t queues = 0;
    list_each (link, &core->active) {
        size_t before = batch->delivery_count;
        for (struct job *job; batch->delivery_count < most &&
                              (job = queue_first(queue_at(link), JOB_SOLVED)) && belongs(job);)
            batch_add_delivery(batch, job_begin_commit(job));
        queues += batch->delivery_count > before;
        if (batch->delivery_count == most || queues == core->budgets.committing_queues) {
            rotate(core, link);
            break;
        }
    }
}

static void start_small_results(struct core *core, struct lane *lane)
{
    add_deliveries(core, &lane->batch, is_small, core->budgets.deliveries);
    submit(core, lane);
}

static size_t count_solved(const struct core *core)
{
    size_t count = 0;
    list_each (link, &core->active)
        count += queue_count(queue_at(link), JOB_SOLVED);
    return count;
}

/* With nothing else to do, this lane helps in a flood: one group of small results is then
 * written while the other waits for its syncs. */
static void start_large_results(struct core *core, struct lane *lane)
{
    struct batch *batch = &lane->batch;
    batch->expiry = retention_begin_step(core);
    add_deliveries(core, batch, is_large, 1);
    if (!batch->expiry && batch->delivery_count == 0 &&
        count_solved(core) >= core->budgets.deliveries)
        add_deliveries(core, batch, may_overtake, core->budgets.deliveries);
    submit(core, lane);
}

/* The executors */

/* Returns whether it took any. Those that it did are NULL afterwards. */
static bool offer(struct executor *executor, struct queue *queue, enum task_kind kind,
                  struct call **calls, size_t count)
{
    struct core *core = queue->core;
    struct task *tasks[EXECUTOR_MAX_BATCH];
    for (size_t i = 0; i < count; i++)
        tasks[i] = &calls[i]->task;
    size_t batch_size = kind == TASK_SOLVE ? policy_batch_size(queue) : count;
    size_t taken = executor->start(executor, tasks, count, batch_size);
    if (taken == 0)
        return false;

    struct run *run = memory_zeroed(sizeof *run);
    *run = (struct run){
        .queue = queue, .executor = executor, .kind = kind, .pending = taken, .started = core->now};
    list_append(&queue->runs, &run->link);
    if (executor == core->local) {
        ++*workers_of(run);
        core->workers[kind]++;
    } else {
        queue->parent->remote_jobs += taken;
    }
    for (size_t i = 0; i < count; i++) {
        if (!tasks[i]) {
            calls[i]->run = run;
            calls[i] = NULL;
        }
    }
    return true;
}

static void start_inspection(struct queue *queue, enum task_kind kind, struct list *waiting)
{
    struct call *calls[EXECUTOR_MAX_BATCH];
    size_t count = 0;
    for (; count < COUNT_OF(calls) && !list_empty(waiting); count++) {
        calls[count] = call_at(waiting->next);
        list_remove(&calls[count]->task.link);
    }
    offer(queue->core->local, queue, kind, calls, count);
    while (count-- > 0)
        if (calls[count])
            list_append(waiting->next, &calls[count]->task.link);
}

static void start_jobs(struct core *core, struct executor *executor, struct queue *queue)
{
    /* Another machine may be unable to take the first job, and able to take the next. */
    bool local = executor == core->local;
    size_t most = local ? policy_batch_size(queue) : EXECUTOR_MAX_BATCH, count = 0;
    if (!local && most > policy_free_workers(queue))
        most = policy_free_workers(queue);
    struct call *calls[EXECUTOR_MAX_BATCH];
    for (struct job *job; count < most && (job = queue_first(queue, JOB_CLAIMED)); count++) {
        calls[count] = &job->attempt->call;
        job_started(job);
    }
    queue->skipped = !offer(executor, queue, TASK_SOLVE, calls, count);
    for (size_t i = 0; i < count; i++)
        if (calls[i])
            job_call_returned(calls[i]);
}

static void fill_executors(struct core *core)
{
    list_each (link, &core->active) {
        struct queue *queue = queue_at(link);
        queue->skipped = false;
        if (!list_empty(&queue->probes) && queue->workers[TASK_PROBE] == 0)
            start_inspection(queue, TASK_PROBE, &queue->probes);
    }
    for (struct queue *queue; (queue = policy_next_to_complete(core));)
        start_inspection(queue, TASK_COMPLETE, &queue->completes);
    for (struct queue *queue; (queue = policy_next_to_run(core, core->local));)
        start_jobs(core, core->local, queue);
    for (struct queue *queue; core->remote && (queue = policy_next_to_run(core, core->remote));)
        start_jobs(core, core->remote, queue);
}

static bool is_idle(const struct queue *queue)
{
    return queue->job_count == 0 && !scan_is_due(queue) && list_empty(&queue->probes);
}

int64_t core_run(struct core *core, int64_t now)
{
    core->now = now;
    policy_tick(core);
    take_back(core);
    if (now >= core->next_scan) {
        scan_all(core, true);
        core->next_scan = now + core->rescan;
    }
    list_each (link, &core->active)
        queue_wake(queue_at(link));
    control_apply(core);

    if (core->lanes[LANE_SMALL_RESULTS].state == LANE_FREE)
        start_small_results(core, &core->lanes[LANE_SMALL_RESULTS]);
    if (core->lanes[LANE_LARGE_RESULTS].state == LANE_FREE)
        start_large_results(core, &core->lanes[LANE_LARGE_RESULTS]);
    if (core->stopped)
        return CORE_NEVER;
    if (core->lanes[LANE_INTAKE].state == LANE_FREE)
        start_intake(core, &core->lanes[LANE_INTAKE]);
    if (core->lanes[LANE_HASHES].state == LANE_FREE)
        start_hashes(core, &core->lanes[LANE_HASHES]);
    fill_executors(core);

    int64_t deadline =
        list_empty(&core->done) && list_empty(&core->returned) ? core->next_scan : now;
    list_each (link, &core->active) {
        int64_t due = queue_deadline(queue_at(link));
        deadline = due < deadline ? due : deadline;
        if (is_idle(queue_at(link)))
            list_remove(link);
    }
    if (core->next_expiry > now && core->next_expiry < deadline)
        deadline = core->next_expiry;
    return control_deadline(core, deadline);
}

/* The whole */

/* What blocked a job may have gone with the others. */
static void try_once_more(struct job *job)
{
    job->retries = job->queue->backoffs = 0;
    if (job->state >= JOB_BLOCKED)
        job_wake(job);
}

enum core_progress core_finish(struct core *core)
{
    const struct lane *intake = &core->lanes[LANE_INTAKE];
    if (intake->batch.scan_count > 0 || control_is_busy(core) ||
        core->lanes[LANE_LARGE_RESULTS].batch.expiry)
        return CORE_WORKING;
    list_each (link, &core->active)
        if (!policy_is_blocked(queue_at(link)))
            return CORE_WORKING;
    if (!core->progress)
        return CORE_FINISHED;
    core->progress = false;
    for (size_t i = 0; i < core->queue_count; i++)
        queue_each_job(core->queues[i], try_once_more);
    scan_all(core, false); /* Events cannot prove that nothing is left. */
    return CORE_MAKING_SURE;
}

struct core_stats core_stats(const struct core *core)
{
    struct core_stats stats = {.blocked = core->control.error && !core->control.known,
                               .solved = core->solved,
                               .failed = core->failed};
    for (size_t i = 0; i < core->queue_count; i++) {
        const struct queue *queue = core->queues[i];
        stats.waiting += queue->waiting;
        stats.claimed += queue->claimed;
        /* While it backs off, a file may wait that has had no try of its own. */
        if (queue->backoffs > 0 && queue_blocked(queue) == 0)
            stats.blocked += queue_count(queue, JOB_READY);
        stats.blocked +=
            queue_blocked(queue) +
            (queue->draining ? 0 : (queue->folder_problem != NULL) + queue->unusable.count);
    }
    return stats;
}

uint64_t core_changes(const struct core *core)
{
    return core->changes;
}

void core_configure(struct core *core, const struct settings *settings, struct queues *queues)
{
    queues_release(core->configs);
    core->configs = queues_hold(queues);
    free(core->ignore);
    core->ignore = memory_string(settings->ignore);
    core->rescan = settings->rescan;
    core->next_scan = core->now + core->rescan;
    core->workers_per_queue = (size_t)settings->workers;
    core->control.wants_scan = core->control.changed = true;
    core->changes++;

    for (size_t i = 0; i < core->queue_count; i++)
        queue_configure(core->queues[i], NULL);
    queue_configure(queue_named(core, ""), &queues->root);
    for (size_t i = 0; i < queues->count; i++)
        queue_configure(queue_named(core, queues->queue[i].name), &queues->queue[i]);
    for (size_t i = 0; i < queues->probed_count; i++)
        queue_configure(queue_routed(core, queues->probed[i]->name), queues->probed[i]);
    for (size_t i = 0; i < core->queue_count; i++)
        queue_each_job(core->queues[i], job_reconsider);
}

static void adopt(struct core *core, struct executor *executor)
{
    executor->returned = on_returned;
    executor->owner = core;
}

void core_set_remote(struct core *core, struct executor *remote)
{
    core->remote = remote;
    if (remote)
        adopt(core, remote);
}

void core_recover(struct core *core, const struct delivery *jobs, size_t count)
{
    for (size_t i = 0; i < count; i++)
        job_recover(queue_named(core, jobs[i].label.queue), &jobs[i]);
    if (count > 0)
        log_notice("unfinished jobs to take up again: %zu", count);
}

struct core *core_new(struct executor *local, core_submit *submit_batch, void *owner, int64_t now)
{
    struct core *core = memory_zeroed(sizeof *core);
    *core = (struct core){.budgets = policy_budgets,
                          .now = now,
                          .local = local,
                          .submit = submit_batch,
                          .owner = owner};
    list_init(&core->active);
    list_init(&core->done);
    list_init(&core->returned);
    adopt(core, local);
    return core;
}

void core_stop(struct core *core)
{
    core->stopped = true;
}

void core_free(struct core *core)
{
    take_back(core);
    for (size_t i = 0; i < core->queue_count; i++)
        queue_each_job(core->queues[i], job_free);
    for (size_t i = 0; i < core->queue_count; i++)
        queue_free(core->queues[i]);
    for (size_t i = 0; i < SNAPSHOT_ERRORS; i++)
        free(core->errors[i].line);
    requests_free(&core->control.requests);
    queues_release(core->configs);
    free(core->queues);
    free(core->ignore);
    free(core);
}
