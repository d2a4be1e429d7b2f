#include "core/queue.h"

#include "base/log.h"
#include "core/job.h"
#include "core/retention.h"
#include "core/scan.h"

#include <stdlib.h>
#include <string.h>

#define FIRST_DELAY 25      /* ms */
#define LONGEST_BACKOFF 500 /* ms */

static const enum job_state timed_states[] = {JOB_SETTLING, JOB_BLOCKED, JOB_POSTPONED};

/* Where the queue of this name is, or belongs. */
static size_t place_of(const struct core *core, const char *name)
{
    size_t low = 0, high = core->queue_count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (strcmp(core->queues[middle]->name, name) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

size_t queue_index(const struct queue *queue)
{
    return place_of(queue->core, queue->name);
}

struct queue *queue_find(const struct core *core, const char *name)
{
    size_t place = place_of(core, name);
    bool found = place < core->queue_count && strcmp(core->queues[place]->name, name) == 0;
    return found ? core->queues[place] : NULL;
}

struct queue *queue_named(struct core *core, const char *name)
{
    struct queue *queue = queue_find(core, name);
    if (queue)
        return queue;
    queue = memory_zeroed(sizeof *queue);
    queue->core = core;
    queue->parent = queue;
    memccpy(queue->name, name, '\0', sizeof queue->name - 1);
    memccpy(queue->config.name, name, '\0', sizeof queue->config.name - 1);
    list_init(&queue->link);
    list_init(&queue->runs);
    list_init(&queue->announced);
    list_init(&queue->walk.folders);
    list_init(&queue->probes);
    list_init(&queue->completes);
    queue_configure(queue, NULL);

    size_t place = place_of(core, name);
    core->queues = memory_resize(core->queues, core->queue_count + 1, sizeof(struct queue *));
    memmove(core->queues + place + 1, core->queues + place,
            (core->queue_count++ - place) * sizeof(struct queue *));
    return core->queues[place] = queue;
}

struct queue *queue_routed(struct core *core, const char *solver)
{
    char name[1 + MANIFEST_NAME_SIZE] = "/";
    memccpy(name + 1, solver, '\0', MANIFEST_NAME_SIZE - 1);
    struct queue *queue = queue_named(core, name);
    queue->parent = queue_named(core, solver);
    return queue;
}

void queue_configure(struct queue *queue, const struct queue_config *config)
{
    queue->draining = !config || queue->parent != queue;
    if (config) {
        /* Without its solver the new keys are unknown, and jobs that are running need the old. */
        struct workflow workflow = config->problem ? queue->config.workflow : config->workflow;
        queue_config_free(&queue->config);
        queue->config = queue_config_copy(config);
        queue->config.workflow = workflow;
        bool chained = workflow.next[0] && !queue->draining;
        queue->next = chained ? queue_named(queue->core, workflow.next) : NULL;
        queue_want_scan(queue, true);
        retention_restart(queue);
    } else if (!queue->config.solver) {
        free(queue->config.problem);
        queue->config.problem =
            memory_format("the queue '%s' no longer exists; restore it", queue->name);
    }
    queue->wants_scan &= !queue->draining;
}

void queue_each_job(struct queue *queue, void (*visit)(struct job *job))
{
    SCOPED_BUFFER(jobs); /* A copy, since freeing a job may change the table. */
    for (struct table_node *entry = NULL; (entry = table_next(&queue->names, entry));)
        for (struct job *job = CONTAINER_OF(entry, struct job, entry); job; job = job->successor)
            buffer_add(&jobs, &job, sizeof(struct job *));
    for (size_t i = 0; i < jobs.size / sizeof(struct job *); i++)
        visit(((struct job **)(void *)jobs.data)[i]);
}

void queue_free(struct queue *queue)
{
    list_each (link, &queue->runs)
        free(CONTAINER_OF(link, struct run, link));
    for (enum job_state state = 0; state < JOB_STATE_COUNT; state++)
        heap_free(&queue->jobs[state]);
    table_free(&queue->names);
    scan_free(queue);
    queue_config_free(&queue->config);
    expiry_free(&queue->retention.expiry);
    free(queue);
}

void queue_activate(struct queue *queue)
{
    if (list_empty(&queue->link))
        list_append(&queue->core->active, &queue->link);
}

void queue_remove(struct job *job)
{
    struct queue *queue = job->queue;
    heap_remove(&queue->jobs[job->state], &job->node);
    queue->bytes[job->state] -= job->bytes;
    queue->job_count--;
    job->home->settling -= job->state == JOB_SETTLING;
    queue->core->changes++;
}

void queue_place(struct queue *queue, struct job *job, enum job_state state, int64_t key)
{
    if (job->queue)
        queue_remove(job);
    bool has_result = state == JOB_SOLVED || state == JOB_COMMITTING;
    job->queue = queue;
    job->state = state;
    job->bytes = has_result ? job->attempt->delivery.size : job->stamp.size;
    heap_add(&queue->jobs[state], &job->node, key);
    queue->bytes[state] += job->bytes;
    queue->job_count++;
    job->home->settling += state == JOB_SETTLING;
    queue->core->changes++;
    queue_activate(queue);
}

void queue_add_call(struct queue *queue, struct call *call)
{
    call->queue = queue;
    list_append(call->task.kind == TASK_PROBE ? &queue->probes : &queue->completes,
                &call->task.link);
    queue_activate(queue);
}

struct job *queue_admit(struct queue *queue, const char *name)
{
    struct job *job = job_find(queue, name);
    if (!job && scan_accepts(queue, name))
        job = job_add(queue, name);
    if (job)
        job->listed = queue->walk.unfinished > 0;
    return job;
}

void queue_want_scan(struct queue *queue, bool make_folders)
{
    if (queue->draining)
        return;
    queue->wants_scan = true;
    queue->wants_folders |= make_folders;
    queue_activate(queue);
}

int64_t queue_delay(const struct queue *queue, unsigned tries)
{
    int64_t delay = (int64_t)FIRST_DELAY << (tries < 32 ? tries : 32);
    return delay < queue->core->rescan ? delay : queue->core->rescan;
}

void queue_back_off(struct queue *queue)
{
    if (queue->claims_resume > queue->core->now)
        return;
    int64_t delay = queue_delay(queue, queue->backoffs++);
    queue->claims_resume = queue->core->now + (delay < LONGEST_BACKOFF ? delay : LONGEST_BACKOFF);
    queue->cost = 0;
}

void queue_wake(struct queue *queue)
{
    for (size_t i = 0; i < COUNT_OF(timed_states); i++)
        for (struct job *job;
             (job = queue_first(queue, timed_states[i])) && job->node.key <= queue->core->now;)
            job_wake(job);
}

static int64_t earlier_of(int64_t deadline, int64_t time, int64_t now)
{
    return time > now && time < deadline ? time : deadline;
}

int64_t queue_deadline(const struct queue *queue)
{
    int64_t now = queue->core->now, deadline = CORE_NEVER;
    for (size_t i = 0; i < COUNT_OF(timed_states); i++) {
        const struct job *job = queue_first(queue, timed_states[i]);
        if (job && job->node.key < deadline)
            deadline = job->node.key;
    }
    deadline = earlier_of(deadline, queue->claims_resume, now);
    return queue->wants_scan ? earlier_of(deadline, queue->scans_resume, now) : deadline;
}

size_t queue_blocked(const struct queue *queue)
{
    return queue->config.problem ? queue->waiting + queue->claimed : queue->blocked;
}

static void keep_error(struct core *core, const struct attempt *attempt)
{
    const char *text = attempt->error_text.data,
               *end = memchr(text, '\n', attempt->error_text.size);
    struct recent_error *error = &core->errors[core->next_error++ % SNAPSHOT_ERRORS];
    free(error->line);
    *error = (struct recent_error){attempt->delivery.label.id,
                                   memory_format("%.*s", (int)(end - text), text)};
}

void queue_count_outcome(struct queue *queue, const struct attempt *attempt)
{
    struct totals *totals = &queue->totals;
    const struct outcome *outcome = &attempt->call.task.outcome;
    bool failed = attempt->delivery.failed;
    ++*(failed ? &queue->core->failed : &queue->core->solved);
    if (attempt->recovered) {
        ++*(failed ? &totals->failed_before_restart : &totals->verdicts[VERDICT_SOLVED]);
        return;
    }
    totals->verdicts[outcome->verdict]++;
    if (failed)
        keep_error(queue->core, attempt);
    if (outcome->verdict == VERDICT_REFUSED || outcome->verdict == VERDICT_CANCELLED)
        return; /* No solver ran to its end. */
    totals->nanoseconds += outcome->nanoseconds;
    for (size_t i = 0; i < SNAPSHOT_BUCKETS; i++)
        totals->durations[i] += outcome->nanoseconds <= snapshot_bounds[i].nanoseconds;
}
