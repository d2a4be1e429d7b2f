#include "scheduler/scheduler.h"

#include "base/log.h"
#include "pool/blame.h"
#include "scheduler/pace.h"
#include "scheduler/postponed.h"

#include <errno.h>
#include <string.h>

/* No job starts while this much of results waits in memory for the disk. */
#define MAX_UNWRITTEN ((size_t)128 << 20)

struct scheduler {
    struct spool *spool;
    struct intake *intake;
    struct pool *solvers, *probes;
    struct committer *committer;
    struct postponed *postponed;
    const struct scheduler_client *client;
    void *context;

    struct queues *queues;
    int64_t max_input; /* Outside any queue. */
    struct table paces;
    struct list jobs;
    size_t job_count, unwritten;
};

static struct pace *pace_of(struct scheduler *scheduler, const char *queue)
{
    struct table_node *entry = table_find(&scheduler->paces, queue);
    if (entry)
        return CONTAINER_OF(entry, struct pace, entry);
    struct pace *pace = memory_zeroed(sizeof *pace);
    memccpy(pace->queue, queue, '\0', sizeof pace->queue - 1);
    table_add(&scheduler->paces, &pace->entry, pace->queue);
    return pace;
}

static uint64_t max_input_of(void *context, const char *name)
{
    const struct scheduler *scheduler = context;
    const struct queue_config *queue = queues_find(scheduler->queues, name);
    return (uint64_t)(queue ? queue->config->limits.max_input : scheduler->max_input);
}

static struct appetite appetite_of(void *context, const char *queue)
{
    struct scheduler *scheduler = context;
    struct appetite appetite =
        pace_appetite(pace_of(scheduler, queue), pool_stats(scheduler->solvers).capacity);
    appetite.max_input = max_input_of(scheduler, queue);
    return appetite;
}

/* Adds the job to the counts of its stage (1), or takes it out of them (-1). */
static void count(struct job *job, int change)
{
    struct scheduler *scheduler = job->scheduler;
    if (job->stage == STAGE_SOLVING) {
        job->pace->solving += (size_t)change;
        job->pace->solving_bytes += (uint64_t)change * job->input_size;
    } else if (job->stage == STAGE_COMMITTING) {
        job->pace->committing += (size_t)change;
        scheduler->unwritten += (size_t)change * job->task.outcome.size;
        pool_pause(scheduler->solvers, scheduler->unwritten > MAX_UNWRITTEN);
    } else {
        job->pace->postponed += (size_t)change;
    }
    intake_wake(scheduler->intake);
}

/* Every function that takes a job on to a stage gets one that is in the counts of none. */
static void enter(struct job *job, enum stage stage)
{
    job->stage = stage;
    count(job, 1);
}

/* Takes over `cause`. */
static void postpone(struct job *job, char *cause)
{
    bool news = !job->setback || strcmp(job->setback, cause) != 0;
    free(job->setback);
    job->setback = cause;
    job->setbacks++;
    if (news)
        job_log_setback(job);

    if (job->commit.delivery.step == STEP_DRAFT) {
        job_reset(job);
    } else {
        free(job->task.outcome.result); /* It is on disk. */
        job->task.outcome.result = NULL;
    }
    enter(job, STAGE_POSTPONED);
    postponed_add(job->scheduler->postponed, job);
    job->scheduler->client->changed(job->scheduler->context);
}

static void commit(struct job *job)
{
    enter(job, STAGE_COMMITTING);
    committer_submit(job->scheduler->committer, &job->commit);
}

static void remove_job(struct job *job)
{
    struct scheduler *scheduler = job->scheduler;
    postponed_forget(scheduler->postponed, job);
    intake_release(scheduler->intake, job_label(job)->queue, job->name);
    list_remove(&job->link);
    scheduler->job_count--;
    job_free(job);
}

static char *describe_disk_error(int error, enum area area, const char *queue)
{
    if (error == -ENOSPC)
        return memory_string(strerror(ENOSPC));
    if (error == -ETXTBSY)
        return memory_string("its input is open for writing");
    return memory_format("%s/%s: %s", spool_area_name(area), queue, strerror(-error));
}

static void on_committed(void *context, struct commit *commit)
{
    struct scheduler *scheduler = context;
    struct job *job = CONTAINER_OF(commit, struct job, commit);
    const struct delivery *delivery = &commit->delivery;
    count(job, -1);
    if (delivery->step != STEP_DONE) {
        postpone(job, describe_disk_error(delivery->error, delivery->area, delivery->label.queue));
        return;
    }
    job_log_end(job);
    scheduler->client->finished(scheduler->context, job);
    remove_job(job);
}

/* The job has an outcome, from whatever source. */
static void conclude(struct job *job)
{
    const struct outcome *outcome = &job->task.outcome;
    count(job, -1);
    input_free(&job->input);
    if (outcome->verdict == VERDICT_POSTPONED) {
        postpone(job, memory_string(outcome->diagnostic->message));
        return;
    }
    pace_learn(job->pace, outcome->nanoseconds);
    job_prepare_delivery(job);
    commit(job);
}

static void on_solved(struct task *task)
{
    conclude(CONTAINER_OF(task, struct job, task));
}

static void solve(struct job *job, struct solver_config *config)
{
    job->task = (struct task){.config = solver_config_hold(config),
                              .input = &job->input.payload,
                              .done = on_solved,
                              .past = job->task.past};
    if (job->input_size <= (uint64_t)config->limits.max_input) {
        pool_submit(job->scheduler->solvers, &job->task);
    } else {
        blame_input_size(&job->task.outcome, config->limits.max_input);
        conclude(job);
    }
}

static void on_routed(void *context, const struct queue_config *queue, struct outcome *failure)
{
    struct job *job = context;
    struct route *route = job->route;
    job->route = NULL;
    if (queue) {
        solve(job, queue->routed);
    } else {
        job->task.outcome = *failure;
        conclude(job);
    }
    route_free(route);
}

/* Returns whether the job goes no further, and then gives it its outcome. */
static bool refuse(struct job *job, const struct queue_config *queue)
{
    const char *name = job_label(job)->queue;
    struct outcome *outcome = &job->task.outcome;
    if (job->input.refusal)
        diagnostic_set(outcome_fail(outcome, VERDICT_REFUSED), "%s", job->input.refusal);
    else if (name[0] && !queue)
        diagnostic_set(outcome_fail(outcome, VERDICT_REFUSED),
                       "the queue '%s' no longer exists, or its plugin did not load; restore it, "
                       "and run 'spoolctl retry'",
                       name);
    else if (job->input.too_large)
        blame_input_size(outcome, (int64_t)max_input_of(job->scheduler, name));
    return outcome->verdict == VERDICT_REFUSED;
}

/* The job's input has just been read. */
static void start(struct job *job)
{
    struct scheduler *scheduler = job->scheduler;
    const struct label *label = job_label(job);
    if (job->input.error) {
        postpone(job, describe_disk_error(job->input.error, AREA_JOBS, label->queue));
        return;
    }

    job->input_size = job->input.payload.size;
    enter(job, STAGE_SOLVING);
    const struct queue_config *queue = queues_find(scheduler->queues, label->queue);
    if (refuse(job, queue))
        conclude(job);
    else if (queue)
        solve(job, queue->config);
    else
        job->route = route_start(scheduler->probes, scheduler->queues, &job->input.payload,
                                 "drop it into one of the queues:", on_routed, job);
}

static struct job *add_job(struct scheduler *scheduler, const struct label *label, const char *name)
{
    struct job *job = job_new(label, name);
    job->scheduler = scheduler;
    job->pace = pace_of(scheduler, label->queue);
    list_append(&scheduler->jobs, &job->link);
    scheduler->job_count++;
    return job;
}

static void on_claimed(void *context, const char *name, struct claimed *claimed)
{
    struct job *job = add_job(context, &claimed->label, name);
    job->input = claimed->input;
    start(job);
}

static void on_resumed(void *context, struct job *job)
{
    (void)context;
    count(job, -1);
    if (job->commit.delivery.step != STEP_DRAFT) {
        commit(job);
    } else if (job->input.error == -ENOENT) {
        log_error("the input of %s has been removed from work/jobs/%s; the job is dropped",
                  job->name, job_label(job)->queue);
        remove_job(job);
    } else {
        start(job);
    }
}

static void on_resting(void *context)
{
    struct scheduler *scheduler = context;
    scheduler->client->changed(scheduler->context);
}

void scheduler_take_up(struct scheduler *scheduler, const struct delivery *left, size_t left_count)
{
    for (size_t i = 0; i < left_count; i++) {
        struct job *job = add_job(scheduler, &left[i].label, left[i].label.name);
        job->commit.delivery = left[i];
        job->recovered = left[i].step != STEP_DRAFT;
        intake_hold(scheduler->intake, left[i].label.queue, job->name);
        enter(job, STAGE_POSTPONED);
        postponed_add(scheduler->postponed, job);
    }
    if (left_count > 0)
        log_notice("unfinished jobs to take up again: %zu", left_count);
}

void scheduler_configure(struct scheduler *scheduler, const struct settings *settings,
                         struct queues *queues)
{
    queues_release(scheduler->queues);
    scheduler->queues = queues_hold(queues);
    scheduler->max_input = settings->limits.max_input;
    postponed_set_longest_delay(scheduler->postponed, settings->rescan);

    const char **names = memory_resize(NULL, queues->count, sizeof(char *));
    for (size_t i = 0; i < queues->count; i++)
        names[i] = queues->queue[i].name;
    const struct intake_rules rules = {names, queues->count, settings->ignore, settings->settle,
                                       settings->rescan};
    intake_configure(scheduler->intake, &rules);
    free(names);
}

void scheduler_rescan(struct scheduler *scheduler)
{
    intake_rescan(scheduler->intake);
}

void scheduler_wake(struct scheduler *scheduler)
{
    intake_wake(scheduler->intake);
}

struct scheduler_stats scheduler_stats(const struct scheduler *scheduler)
{
    struct intake_stats intake = intake_stats(scheduler->intake);
    size_t blocked_jobs = postponed_blocked(scheduler->postponed);
    return (struct scheduler_stats){
        .active = intake.active || scheduler->job_count > blocked_jobs,
        .waiting = intake.files,
        .jobs = scheduler->job_count,
        .blocked = intake.blocked + blocked_jobs,
        .noticed = intake.noticed,
    };
}

const struct intake *scheduler_intake(const struct scheduler *scheduler)
{
    return scheduler->intake;
}

const struct list *scheduler_jobs(const struct scheduler *scheduler)
{
    return &scheduler->jobs;
}

struct scheduler *scheduler_open(uv_loop_t *loop, struct spool *spool, struct pool *solvers,
                                 struct pool *probes, const struct scheduler_client *client,
                                 void *context)
{
    static const struct intake_client intake_client = {appetite_of, on_claimed, on_resting};
    static const struct postponed_client postponed_client = {max_input_of, on_resumed};
    struct scheduler *scheduler = memory_zeroed(sizeof *scheduler);
    *scheduler = (struct scheduler){
        .spool = spool,
        .intake = intake_open(loop, spool, &intake_client, scheduler),
        .solvers = solvers,
        .probes = probes,
        .committer = committer_open(loop, spool, on_committed, scheduler),
        .postponed = postponed_open(loop, spool, &postponed_client, scheduler),
        .client = client,
        .context = context,
    };
    list_init(&scheduler->jobs);
    return scheduler;
}

void scheduler_stop(struct scheduler *scheduler)
{
    intake_stop(scheduler->intake);
    postponed_stop(scheduler->postponed);
    committer_stop(scheduler->committer);
}

void scheduler_free(struct scheduler *scheduler)
{
    list_each (link, &scheduler->jobs)
        job_free(CONTAINER_OF(link, struct job, link));
    for (struct table_node *entry = table_next(&scheduler->paces, NULL), *next; entry;
         entry = next) {
        next = table_next(&scheduler->paces, entry);
        free(CONTAINER_OF(entry, struct pace, entry));
    }
    table_free(&scheduler->paces);
    intake_free(scheduler->intake);
    postponed_free(scheduler->postponed);
    committer_free(scheduler->committer);
    queues_release(scheduler->queues);
    free(scheduler);
}
