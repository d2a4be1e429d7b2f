#include "audit.h"

#include "core/state.h"
#include "executors.h"
#include "loop.h"
#include "story.h"

#include <string.h>

#define MS INT64_C(1000000) /* ns */
#define MAX_QUEUES 8

/* What each queue's scans and tasks have taken. */
static struct account {
    const struct queue *queue;
    int64_t scanned_at, rests_until;
    uint64_t total;
    uint64_t latest;            /* The last that one took, */
    int64_t ended;              /* and when the core can first have known. */
    uint64_t cheapest, dearest; /* Of its jobs. */
} accounts[MAX_QUEUES];

static struct account *account_of(const struct queue *queue)
{
    struct account *account = accounts;
    while (account->queue && account->queue != queue)
        account++;
    account->queue = queue;
    return account;
}

void audit_begin(struct core *core, bool tiny)
{
    memset(accounts, 0, sizeof accounts);
    if (tiny)
        core->budgets = (struct budgets){.prefetch = 16,
                                         .input_bytes = 100000,
                                         .inspecting = 2,
                                         .unwritten = 3,
                                         .postponed = AUDIT_TINY_POSTPONED,
                                         .handed_over = 3,
                                         .blocked = 2,
                                         .stats = 3,
                                         .hashes = 1,
                                         .folders = 1,
                                         .checks = 2,
                                         .deliveries = 3,
                                         .committing_queues = 2};
}

void audit_on_work(const struct task *task)
{
    struct account *account = account_of(CONTAINER_OF(task, struct call, task)->run->queue);
    uint64_t took = task->outcome.nanoseconds;
    if (took == 0)
        return;
    account->total += account->latest = took;
    account->ended = story.now;
    if (task->kind == TASK_SOLVE && (!account->cheapest || took < account->cheapest))
        account->cheapest = took;
    if (task->kind == TASK_SOLVE && took > account->dearest)
        account->dearest = took;
}

/* Counts */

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

/* The policy */

/* Its use of the workers is at most all that it has had, and is halved each second. */
static void audit_use(const struct queue *queue)
{
    const struct account *account = account_of(queue);
    int64_t seconds = (queue->core->now - account->ended) / 1000;
    uint64_t most = seconds < 64 ? account->total >> seconds : 0;
    REQUIRE(queue->used <= most && (seconds > 1 || queue->used >= account->latest / 4),
            "'%s' is charged wrongly for the workers", queue->name);
    REQUIRE(!queue->cost ||
                (queue->cost >= account->cheapest && queue->cost <= account->dearest + 1),
            "'%s' has an estimate that none of its jobs bears out", queue->name);
}

static uint64_t unwritten_bytes(const struct queue *queue)
{
    return queue->bytes[JOB_SOLVED] + queue->bytes[JOB_COMMITTING];
}

static bool may_have_worker(const struct queue *queue)
{
    size_t local = queue->parent->workers[TASK_SOLVE];
    return local < executors.per_queue && unwritten_bytes(queue) <= 128 << 20 &&
           (!queue->config.workers ||
            local + queue->parent->remote_jobs < (size_t)queue->config.workers);
}

static size_t count_held(const struct queue *queue)
{
    return queue_count(queue, JOB_CLAIMING) + queue_count(queue, JOB_CLAIMED) +
           queue_count(queue, JOB_RUNNING);
}

static bool is_running(const struct queue *queue)
{
    return queue_count(queue, JOB_RUNNING) > 0;
}

/* A job that is running counts for the time that it has had, or is likely to take if that is more.
 */
static uint64_t usage_of(const struct queue *queue)
{
    uint64_t usage = queue->used, likely = queue->cost ? queue->cost : 60000 * MS;
    list_each (link, &queue->runs) {
        const struct run *run = CONTAINER_OF(link, struct run, link);
        uint64_t had = (uint64_t)((story.now - run->started) * MS);
        usage += run->kind != TASK_SOLVE || had > likely ? had : likely;
    }
    return usage;
}

void audit_start(const struct task *task)
{
    const struct queue *chosen = CONTAINER_OF(task, struct call, task)->job->queue;
    const struct core *core = chosen->core;
    for (size_t i = 0; i < core->queue_count; i++) {
        const struct queue *other = core->queues[i];
        size_t claimed = queue_count(other, JOB_CLAIMED),
               claiming = queue_count(other, JOB_CLAIMING);
        if (other == chosen || claimed + claiming == 0 || !may_have_worker(other))
            continue;
        REQUIRE(other->config.priority <= chosen->config.priority,
                "'%s' gets a worker before '%s', whose priority is higher", chosen->name,
                other->name);
        bool is_due =
            other->config.priority == chosen->config.priority && usage_of(other) < usage_of(chosen);
        bool is_slow = !chosen->cost || chosen->cost > 100 * MS;
        bool is_last = core->workers[TASK_SOLVE] + 1 == core->local->capacity;
        REQUIRE(!is_due || (claimed == 0 && !(is_slow && is_last)),
                "'%s' gets a worker before '%s', which has had less", chosen->name, other->name);
    }
}

/* With nothing on its way from the disk, no worker idles beside a job. */
static void audit_idleness(const struct queue *queue)
{
    const struct core *core = queue->core;
    if (loop_has_batches() || core->stopped || !core->control.known || !loop_is_calm())
        return;
    REQUIRE(list_empty(&queue->probes) || queue->workers[TASK_PROBE] > 0, "a probe is not started");
    REQUIRE(list_empty(&queue->completes) || queue->workers[TASK_COMPLETE] > 0 ||
                core->workers[TASK_COMPLETE] >= core->local->capacity + 2,
            "a call of `complete` is not started");
    REQUIRE(queue_count(queue, JOB_NEW) + queue_count(queue, JOB_UNHASHED) +
                    queue_count(queue, JOB_SOLVED) ==
                0,
            "'%s' has work for the disk, which idles", queue->name);
    bool has_room =
        core->local->has_room(core->local, NULL) ||
        (core->remote && !executors.remote_is_choosy && core->remote->has_room(core->remote, NULL));
    bool may_claim = queue_count(queue, JOB_READY) > 0 && !queue->paused &&
                     !queue->config.problem && !queue->next &&
                     queue_count(queue, JOB_POSTPONED) == 0;
    REQUIRE(!has_room || !may_have_worker(queue) ||
                (queue_count(queue, JOB_CLAIMED) == 0 &&
                 (!may_claim || (is_running(queue) && count_held(queue) >= executors.per_queue))),
            "a worker idles, and '%s' has a job for it", queue->name);
}

static void audit_settings(const struct queue *queue)
{
    const struct queues *queues = loop.config->queues;
    const struct queue_config *config =
        queue_is_root(queue) ? &queues->root : queues_find(queues, queue->name);
    REQUIRE(queue->draining == !config && (config || !queue->wants_scan),
            "'%s' is served, or not, against the settings", queue->name);
    REQUIRE(!config || config->problem ||
                strcmp(queue->next ? queue->next->name : "", config->workflow.next) == 0,
            "'%s' has the wrong next queue", queue->name);
}

void audit_core(void)
{
    const struct core *core = loop.core;
    for (size_t i = 0; i < core->queue_count; i++) {
        audit_jobs(core->queues[i]);
        audit_names(core->queues[i]);
        audit_use(core->queues[i]);
        audit_settings(core->queues[i]);
        audit_idleness(core->queues[i]);
    }
    audit_workers(core);
}

/* Budgets */

static bool goes_before(const struct job *one, const struct job *other)
{
    if (one->cancelled || (one->id != 0) != (other->id != 0))
        return one->cancelled || one->id;
    return one->id ? one->id < other->id : one->stamp.modified < other->stamp.modified;
}

/* Slow jobs stay in in/ until there is a worker for each. */
static void audit_claim(const struct job *job)
{
    const struct queue *queue = job->queue;
    const struct core *core = queue->core;
    size_t workers = executors.per_queue + (core->remote ? core->remote->capacity : 0);
    size_t held = count_held(queue);
    uint64_t bytes = queue->bytes[JOB_CLAIMED] + queue->bytes[JOB_RUNNING];
    for (size_t i = 0; i < queue_count(queue, JOB_CLAIMING); i++) {
        const struct job *other = queue_job(queue, JOB_CLAIMING, i);
        held -= other->cancelled;
        bytes += other->cancelled ? 0 : other->stamp.size;
    }
    for (size_t i = 0; i < queue_count(queue, JOB_READY); i++)
        REQUIRE(!goes_before(queue_job(queue, JOB_READY, i), job), "%s is claimed out of turn",
                job->name);
    if (queue->config.workers && workers > (size_t)queue->config.workers)
        workers = (size_t)queue->config.workers;
    REQUIRE(held <= workers ||
                (queue->cost && held * queue->cost <= 64 * MS && held <= core->budgets.prefetch &&
                 bytes <= core->budgets.input_bytes),
            "'%s' claims more jobs than it can soon solve", queue->name);
    REQUIRE(queue_count(queue, JOB_SOLVED) + queue_count(queue, JOB_COMMITTING) <
                    core->budgets.unwritten &&
                (job->id || queue_count(queue, JOB_POSTPONED) < core->budgets.postponed) &&
                core->now >= queue->claims_resume,
            "'%s' claims a job while the disk is behind", queue->name);
    REQUIRE(!queue->next || queue->next->claimed + held <= core->budgets.handed_over,
            "'%s' claims a job while its next queue is full", queue->name);
    REQUIRE(!queue->paused && !queue->config.problem, "'%s' claims a job while it is held",
            queue->name);
}

static void audit_commit(const struct batch *batch, const struct budgets *budgets)
{
    size_t queues = 0;
    const struct queue *last = NULL;
    for (size_t i = 0; i < batch->delivery_count; i++) {
        const struct job *job = batch->deliveries[i]->owner;
        queues += job->queue != last;
        last = job->queue;
        REQUIRE(batch->deliveries[i]->size <= 1 << 20 || batch->delivery_count == 1,
                "other results wait while a large one is written");
    }
    REQUIRE(batch->delivery_count <= budgets->deliveries && queues <= budgets->committing_queues,
            "a commit is too large");
}

/* A queue's first scan makes its folders. After a slow walk with files waiting, the next must leave
 * as much time for them. */
static void audit_scan(const struct scan *scan)
{
    struct account *account = account_of(scan->owner);
    if (strchr(scan->path, '/'))
        return;
    REQUIRE(scan->making || account->scanned_at, "'%s' is scanned before its folders are made",
            scan->path);
    REQUIRE(story.now >= account->rests_until, "'%s' is scanned without a rest", scan->path);
    account->scanned_at = story.now;
}

void audit_on_scan(const struct scan *scan)
{
    struct account *account = account_of(scan->owner);
    int64_t took = story.now - account->scanned_at;
    bool is_whole_walk = !strchr(scan->path, '/');
    for (size_t i = 0; i < scan->listing.count; i++)
        is_whole_walk &= !scan->listing.entries[i].is_folder;
    if (is_whole_walk && took >= 100 && account->queue->waiting > 0)
        account->rests_until = story.now + (took < 30000 ? took : 30000);
}

void audit_batch(const struct batch *batch)
{
    const struct budgets *budgets = &loop.core->budgets;
    REQUIRE(batch_scans(batch) || batch->expiry || batch->check_count + batch->delivery_count > 0,
            "a batch is empty");
    audit_commit(batch, budgets);
    for (size_t i = 0; i < batch->scan_count; i++)
        audit_scan(&batch->scans[i]);
    for (size_t i = 0; i < batch->check_count; i++) {
        const struct job *job = batch->checks[i].owner;
        const struct queue *queue = job->queue;
        if (job->state == JOB_CLAIMING && !job->cancelled)
            audit_claim(job);
        REQUIRE(queue_count(queue, JOB_CHECKING) <= budgets->stats &&
                    queue_count(queue, JOB_HASHING) <= budgets->hashes &&
                    (job->state != JOB_INSPECTING || queue->parent != queue ||
                     queue_count(queue, JOB_INSPECTING) <= budgets->inspecting),
                "'%s' has too many files with the disk", queue->name);
    }
}
