#include "audit.h"

#include "core/queue.h"
#include "core/scan.h"
#include "executors.h"
#include "loop.h"
#include "places.h"
#include "story.h"

#include <stdio.h>
#include <string.h>

/* What each queue last had with its solver. */
static struct workflow workflows[MAX_QUEUES];

void audit_begin(struct core *core, bool tiny)
{
    memset(workflows, 0, sizeof workflows);
    if (!tiny)
        return;
    core->budgets = (struct budgets){.prefetch = 16,
                                     .input_bytes = story.is_varied ? INPUT_LIMIT : 100000,
                                     .inspecting = 2,
                                     .unwritten = 3,
                                     .postponed = AUDIT_TINY_POSTPONED,
                                     .handed_over = 3,
                                     .blocked = 2,
                                     .stats = 3,
                                     .hashes = story.is_varied ? 2 : 1,
                                     .folders = 1,
                                     .checks = 2,
                                     .deliveries = 3,
                                     .committing_queues = 2};
}

static void audit_jobs(const struct queue *queue)
{
    size_t count = 0;
    for (enum job_state state = 0; state < JOB_STATE_COUNT; state++) {
        uint64_t bytes = 0;
        for (size_t i = 0; i < queue_count(queue, state); i++, count++) {
            const struct job *job = queue_job(queue, state, i);
            bool has_result = state == JOB_SOLVED || state == JOB_COMMITTING;
            bool is_at_rest = state <= JOB_SETTLED || state == JOB_READY || state >= JOB_BLOCKED;
            bytes += has_result ? job->attempt->delivery.size : job->stamp.size;
            REQUIRE(job->queue == queue && job->state == state, "%s is misplaced", job->name);
            places_check(job);
            REQUIRE(!is_at_rest || !job->attempt ||
                        (!job->attempt->input.payload.data && job->attempt->input.payload.fd < 0 &&
                         !job->attempt->call.task.outcome.result),
                    "%s holds its input or its result while it waits", job->name);
            REQUIRE(state > JOB_SETTLED || job->id || !job->attempt || !loop_is_calm(),
                    "%s costs memory in the backlog", job->name);
        }
        REQUIRE(queue->bytes[state] == bytes, "the bytes of '%s' are miscounted", queue->name);
    }
    REQUIRE(queue->job_count == count, "the jobs of '%s' are miscounted", queue->name);
    REQUIRE(count == 0 || !list_empty(&queue->link), "'%s' has jobs, and no turn", queue->name);
    REQUIRE(count > 0 || list_empty(&queue->link) || scan_is_due(queue) ||
                !list_empty(&queue->probes) || loop.stopped,
            "'%s' is idle, and takes turns", queue->name);
}

static void audit_names(const struct queue *home)
{
    size_t waiting = 0, claimed = 0, blocked = 0, settling = 0;
    for (struct table_node *entry = NULL; (entry = table_next(&home->names, entry));) {
        for (struct job *job = CONTAINER_OF(entry, struct job, entry); job; job = job->successor) {
            ++*(job->id ? &claimed : &waiting);
            blocked += job->obstacle != REASON_QUEUED;
            settling += job->state == JOB_SETTLING;
            REQUIRE(job->behind == (&job->entry != entry) && (job->id || !job->successor),
                    "the jobs named %s are out of order", job->name);
        }
    }
    REQUIRE(home->waiting == waiting && home->claimed == claimed && home->blocked == blocked &&
                home->settling == settling,
            "the files of '%s' are miscounted", home->name);
}

static void audit_workers(const struct core *core)
{
    size_t workers[JOB_TASK_KINDS] = {0}, remote_jobs = 0;
    for (size_t i = 0; i < core->queue_count; i++) {
        const struct queue *queue = core->queues[i];
        for (enum task_kind kind = 0; kind < JOB_TASK_KINDS; kind++)
            workers[kind] += queue->workers[kind];
        remote_jobs += queue->remote_jobs;
        REQUIRE(queue->workers[TASK_PROBE] <= 1 && queue->workers[TASK_COMPLETE] <= 1,
                "'%s' has more workers to inspect than it may", queue->name);
    }
    if (!list_empty(&core->done) || !list_empty(&core->returned))
        return; /* The core has yet to count those. */
    for (enum task_kind kind = 0; kind < JOB_TASK_KINDS; kind++)
        REQUIRE(workers[kind] == core->workers[kind] &&
                    workers[kind] == executors_count(core->local, kind),
                "the workers are miscounted");
    REQUIRE(remote_jobs == executors_count(&executors.remote, TASK_SOLVE),
            "the remote jobs are miscounted");
}

static void audit_settings(const struct queue *queue)
{
    const struct queues *queues = loop.config->queues;
    const struct queue_config *config =
        queue_is_root(queue) ? &queues->root : queues_find(queues, queue->name);
    REQUIRE(queue->draining == !config && (config || !queue->wants_scan),
            "'%s' is served, or not, against the settings", queue->name);
    if (!config)
        return;
    struct workflow *workflow = &workflows[loop_number(queue)];
    *workflow = config->problem ? *workflow : config->workflow;
    REQUIRE(strcmp(queue->next ? queue->next->name : "", workflow->next) == 0 &&
                strcmp(queue->config.workflow.output, workflow->output) == 0,
            "'%s' sends its results to the wrong place", queue->name);
}

static void audit_routing(const struct core *core)
{
    const struct queues *queues = loop.config->queues;
    for (size_t i = 0; i < queues->probed_count; i++) {
        char name[1 + MANIFEST_NAME_SIZE];
        snprintf(name, sizeof name, "/%s", queues->probed[i]->name);
        const struct queue *routed = queue_find(core, name);
        REQUIRE(routed && routed->parent == queue_find(core, name + 1) &&
                    routed->config.solver == queues->probed[i]->solver,
                "the files that are routed to '%s' have no queue of their own", name + 1);
    }
}

void audit_core(void)
{
    const struct core *core = loop.core;
    for (size_t i = 0; i < core->queue_count; i++) {
        REQUIRE(i == 0 || strcmp(core->queues[i - 1]->name, core->queues[i]->name) < 0,
                "the queues are not in the order of their names");
        audit_jobs(core->queues[i]);
        audit_names(core->queues[i]);
        audit_settings(core->queues[i]);
    }
    audit_routing(core);
    audit_workers(core);
}
