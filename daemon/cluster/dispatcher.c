#include "cluster/dispatcher.h"

#include "base/table.h"
#include "cluster/limits.h"
#include "cluster/transfer.h"
#include "pool/blame.h"

#include <inttypes.h>
#include <string.h>
#include <sys/param.h>

#define MAX_JOBS 4096
#define MAX_DOWNLOADING (128U << 20) /* Bytes of unfinished results, unless there is one. */
#define GRACE_HEARTBEATS 6           /* For any start or restart, before a task is postponed. */
#define QUEUE_HEARTBEATS 20          /* Until a job that no machine speaks for is taken for lost. */

/* A task that has been on this many machines when they went silent may be the cause. It then
 * backs off, twice as long each time, and for a random part so as to shed innocent company. */
#define SUSPICIOUS_LOSSES 3
#define FIRST_BACKOFF 30000U /* ms */
#define MAX_DOUBLINGS 10

/* One version of one solver. */
struct remote_solver {
    struct list link;
    struct offer offer; /* Its limits are the most that any machine has allowed, even one gone. */
    size_t workers, load, batch_size;
    unsigned unserved; /* Heartbeats without workers. */
};

struct remote_job {
    struct table_node entry; /* First, so that a cast finds the job. */
    struct list link;
    struct dispatcher *dispatcher;
    struct remote_solver *solver;
    struct task *task;
    struct transfer transfer; /* Its peer is the machine that holds the job, or 0. */
    uint64_t sequence;        /* In the stream, or 0. */
    uint64_t reserved;        /* Of MAX_DOWNLOADING. */
    size_t load, shared;      /* In its solver's load, and in the dispatcher's. */
    unsigned age, silence;    /* In heartbeats. */
    bool recalled;            /* No other machine may start it. */
};

struct dispatcher {
    struct executor executor;
    struct broker *broker;
    struct list roster, solvers, jobs; /* The youngest job is first. */
    struct table by_id;
    bool has_local_workers;
    size_t workers, load;
    unsigned heartbeats; /* Since the broker last changed. */
    uint64_t downloading, sent, lost;
    dispatcher_changed *changed;
    void *context;
};

/* What can be sent */

static void count_workers(const struct dispatcher *dispatcher, struct remote_solver *solver)
{
    bool usable = !broker_state(dispatcher->broker).error;
    solver->workers = usable ? roster_workers(&dispatcher->roster, &solver->offer) : 0;
    solver->unserved = solver->workers > 0 ? 0 : solver->unserved;
}

static struct remote_solver *solver_of(struct dispatcher *dispatcher,
                                       const struct solver_config *config)
{
    struct offer offer = offer_of(config);
    list_each (link, &dispatcher->solvers) {
        struct remote_solver *solver = CONTAINER_OF(link, struct remote_solver, link);
        if (strcmp(solver->offer.solver, offer.solver) == 0 &&
            strcmp(solver->offer.version, offer.version) == 0)
            return solver;
    }
    struct remote_solver *solver = memory_zeroed(sizeof *solver);
    *solver = (struct remote_solver){.offer = offer, .batch_size = 1};
    solver->offer.limits = (struct limits){0};
    list_append(&dispatcher->solvers, &solver->link);
    count_workers(dispatcher, solver);
    return solver;
}

/* All solvers together get no more than the workers can run. The backlog so stays with the core,
 * which knows the priorities and has workers of its own. */
static bool has_room(struct executor *executor, struct solver_config *config)
{
    struct dispatcher *dispatcher = CONTAINER_OF(executor, struct dispatcher, executor);
    const struct remote_solver *solver = solver_of(dispatcher, config);
    if (solver->workers == 0) /* A task is then taken only to be told why it waits. */
        return !dispatcher->has_local_workers && solver->unserved >= GRACE_HEARTBEATS;
    return solver->load < solver->workers * WORKER_LOAD &&
           dispatcher->load < dispatcher->workers * WORKER_LOAD &&
           dispatcher->by_id.count < MAX_JOBS;
}

static struct limits needs_of(const struct task *task)
{
    struct limits needs = task->past.needs;
    needs.max_input = (int64_t)task->input->size;
    return limits_combine(needs, &task->config->limits, false);
}

static bool can_send(struct dispatcher *dispatcher, const struct remote_solver *solver,
                     const struct task *task, struct problem *problem)
{
    struct broker_state broker = broker_state(dispatcher->broker);
    struct limits needs = needs_of(task);
    if (broker.error)
        return problem_set(problem, "the broker cannot be used: %s", broker.error);
    if (uv_now(broker.loop) < task->past.retry_at)
        return problem_set(problem, "%u times its machine went silent, so it waits for a while",
                           task->past.losses);
    if (!roster_admits(&dispatcher->roster, &solver->offer, &needs, problem))
        return false;
    const char *error = broker_use_consumer(dispatcher->broker, &solver->offer);
    return !error || problem_set(problem, "%s", error);
}

/* A limit fails a job only if no machine has ever allowed more. If one has, it may come back. */
static void fail_or_postpone(const struct dispatcher *dispatcher,
                             const struct remote_solver *solver, struct task *task,
                             struct problem *problem)
{
    struct limits needs = needs_of(task), most = solver->offer.limits;
    struct outcome *outcome = &task->outcome;
    if (solver->workers > 0 && dispatcher->heartbeats >= GRACE_HEARTBEATS &&
        limits_shortfall(&most, &needs)) {
        if (most.max_input < needs.max_input)
            blame_input_size(outcome, most.max_input);
        else
            blame_limit(outcome, task->past.outgrown, &most);
        problem_set(problem, "%s, if it is raised on a joined machine",
                    outcome->diagnostic->message);
    } else {
        outcome_fail(outcome, VERDICT_POSTPONED);
    }
    diagnostic_set(outcome->diagnostic, "%s", problem->text);
    task->done(task);
}

/* A remote job's end */

static void set_load(struct remote_job *job, size_t load, size_t shared)
{
    job->solver->load += load - job->load;
    job->dispatcher->load += shared - job->shared;
    job->load = load;
    job->shared = shared;
}

static void set_holder(struct remote_job *job, uint64_t holder)
{
    transfer_stop(&job->transfer);
    job->dispatcher->downloading -= job->reserved;
    job->reserved = job->silence = 0;
    job->transfer.peer = holder;
}

static struct task *remove_job(struct remote_job *job)
{
    struct dispatcher *dispatcher = job->dispatcher;
    struct task *task = job->task;
    if (job->transfer.peer)
        transfer_send(&job->transfer, (struct cluster_message){.type = CLUSTER_DONE});
    else if (job->sequence)
        broker_delete(dispatcher->broker, job->sequence);
    set_holder(job, 0);
    set_load(job, 0, 0);
    list_remove(&job->link);
    table_remove(&dispatcher->by_id, &job->entry);
    free(job);
    return task;
}

static void return_job(struct remote_job *job)
{
    struct executor *executor = &job->dispatcher->executor;
    struct list returned;
    job->solver->batch_size = 1;
    list_init(&returned);
    list_append(&returned, &remove_job(job)->link);
    executor->returned(executor->owner, &returned);
}

/* Its task has the outcome. If the trip took long, the link is slow, and batches start afresh. */
static void finish_job(struct remote_job *job)
{
    struct outcome *outcome = &job->task->outcome;
    struct member *member = roster_find(&job->dispatcher->roster, job->transfer.peer);
    bool postponed = outcome->verdict == VERDICT_POSTPONED;
    outcome->nanoseconds = job->transfer.nanoseconds;
    size_t *size = &job->solver->batch_size;
    *size = postponed || job->age > 1 ? 1 : next_batch_size(*size, outcome->nanoseconds);
    if (member && postponed) {
        struct diagnostic cause = *outcome->diagnostic;
        diagnostic_set(outcome->diagnostic, "with %s: %s", member->name, cause.message);
    } else if (member) {
        member->finished++;
    }
    struct task *task = remove_job(job);
    task->done(task);
}

static void postpone_job(struct remote_job *job, const char *what, const char *cause)
{
    diagnostic_set(outcome_fail(&job->task->outcome, VERDICT_POSTPONED), "%s%s", what, cause);
    finish_job(job);
}

/* Its machine has gone silent, and JetStream gives it to another. */
static void lose_holder(struct remote_job *job)
{
    struct task_past *past = &job->task->past;
    set_holder(job, 0);
    struct broker_state broker = broker_state(job->dispatcher->broker);
    job->dispatcher->lost += !broker.error;
    if (broker.error || ++past->losses < SUSPICIOUS_LOSSES)
        return;
    uint32_t backoff = FIRST_BACKOFF << MIN(past->losses - SUSPICIOUS_LOSSES, MAX_DOUBLINGS);
    past->retry_at = uv_now(broker.loop) + backoff + arc4random_uniform(backoff);
    job->recalled = true;
}

/* What the machines say */

static void on_transferred(struct transfer *transfer, struct payload *result, int error)
{
    struct remote_job *job = CONTAINER_OF(transfer, struct remote_job, transfer);
    if (error) {
        postpone_job(job, job->reserved ? "cannot hold the result: " : "cannot read the input: ",
                     strerror(-error));
        return;
    }
    job->task->outcome = (struct outcome){VERDICT_SOLVED, result->data, (size_t)result->size,
                                          .in_file = result->fd >= 0, .file = result->fd};
    finish_job(job);
}

/* A large result stays with its machine, which offers it again, until there is room for it. */
static void take_result(struct remote_job *job, const struct chunk *first)
{
    struct dispatcher *dispatcher = job->dispatcher;
    bool full = dispatcher->downloading && dispatcher->downloading + first->total > MAX_DOWNLOADING;
    full |= job->task->throttled && *job->task->throttled;
    if (first->total > (uint64_t)job->task->config->limits.max_output) {
        postpone_job(job, "the machine is faulty: ", "it sent a result larger than 'max_output'");
    } else if (!job->reserved && (first->size == first->total || !full)) {
        job->reserved = first->total;
        dispatcher->downloading += job->reserved;
        transfer_download(&job->transfer, first);
    }
}

static void take_failure(struct remote_job *job, const struct failure *failure)
{
    struct task *task = job->task;
    if (limits_outgrown(failure->verdict, &failure->limits, &task->config->limits,
                        &task->past.needs)) {
        task->past.outgrown = failure->verdict;
        return_job(job);
    } else {
        *outcome_fail(&task->outcome, failure->verdict) = failure->diagnostic;
        finish_job(job);
    }
}

static void answer(struct dispatcher *dispatcher, const struct cluster_message *message,
                   enum cluster_message_type type)
{
    struct cluster_message reply = {.type = type};
    memcpy(reply.job, message->job, sizeof reply.job);
    broker_send(dispatcher->broker, message->sender, reply);
}

/* Returns whether the sender holds the job, or now may. JetStream also delivers a job again when
 * it has merely missed the acks, so a holder that is still heard keeps its job. */
static bool admit(struct dispatcher *dispatcher, struct remote_job *job,
                  const struct cluster_message *message)
{
    bool rival = job && job->transfer.peer && job->transfer.peer != message->sender;
    if (rival && 2 * job->silence < broker_state(dispatcher->broker).lease) {
        answer(dispatcher, message, CLUSTER_REVOKE);
        return false;
    }
    if (rival)
        lose_holder(job);
    if (!job || (job->recalled && !job->transfer.peer)) {
        answer(dispatcher, message, CLUSTER_DONE);
        return false;
    }
    job->transfer.peer = message->sender;
    job->silence = 0;
    return true;
}

static void take_job_message(struct dispatcher *dispatcher, const struct cluster_message *message)
{
    struct remote_job *job = (struct remote_job *)table_find(&dispatcher->by_id, message->job);
    if (message->type == CLUSTER_RELEASE && job && job->transfer.peer == message->sender)
        set_holder(job, 0);
    if (message->type == CLUSTER_RELEASE || !admit(dispatcher, job, message))
        return;
    if (job->transfer.nanoseconds != message->nanoseconds) /* No result is made of two runs. */
        set_holder(job, message->sender);
    job->transfer.nanoseconds = message->nanoseconds;
    if (message->type == CLUSTER_PROGRESS) {
        set_load(job, WORKER_LOAD, WORKER_LOAD); /* It is not a quick one. */
        answer(dispatcher, message, CLUSTER_KEEP);
    } else if (message->type == CLUSTER_RESULT) {
        take_result(job, &message->chunk);
    } else if (message->type == CLUSTER_FAILURE) {
        take_failure(job, message->failure);
    } else {
        transfer_receive(&job->transfer, message, job->task->input);
    }
}

/* The executor */

/* Slow jobs go one to a worker. Quick ones go two batches to a worker, one of them under way. */
static void send_job(struct dispatcher *dispatcher, struct remote_solver *solver, struct task *task)
{
    struct request request;
    request.wanted = solver->offer;
    request.wanted.limits = task->config->limits;
    request.needs = needs_of(task);
    snprintf(request.options, sizeof request.options, "%s", task->config->options);
    snprintf(request.name, sizeof request.name, "%s",
             task->config->code->program && task->name ? task->name : "");

    struct remote_job *job = memory_zeroed(sizeof *job);
    *job = (struct remote_job){.dispatcher = dispatcher, .solver = solver, .task = task};
    job->transfer = (struct transfer){dispatcher->broker, .done = on_transferred};
    /* The random address keeps the ids of two daemons apart. */
    snprintf(job->transfer.job, CLUSTER_ID_SIZE, "%" PRIx64,
             broker_state(dispatcher->broker).address + dispatcher->sent++);
    list_append(dispatcher->jobs.next, &job->link);
    table_add(&dispatcher->by_id, &job->entry, job->transfer.job);
    const struct payload *input = task->input;
    size_t load = input->fd < 0 ? WORKER_LOAD / (2 * solver->batch_size - 1) : WORKER_LOAD;
    set_load(job, load, load);
    struct chunk chunk = {input->size, 0, input->fd < 0 ? input->size : 0, input->data};
    transfer_send(&job->transfer,
                  (struct cluster_message){CLUSTER_REQUEST, .chunk = chunk, .request = &request});
}

static size_t start(struct executor *executor, struct task **tasks, size_t count, size_t batch_size)
{
    (void)batch_size; /* Each machine makes its own batches. */
    struct dispatcher *dispatcher = CONTAINER_OF(executor, struct dispatcher, executor);
    size_t taken = 0;
    for (size_t i = 0; i < count && has_room(executor, tasks[i]->config); i++) {
        struct remote_solver *solver = solver_of(dispatcher, tasks[i]->config);
        struct problem problem;
        if (can_send(dispatcher, solver, tasks[i], &problem))
            send_job(dispatcher, solver, tasks[i]);
        else if (!dispatcher->has_local_workers)
            fail_or_postpone(dispatcher, solver, tasks[i], &problem);
        else
            continue;
        tasks[i] = NULL;
        taken++;
    }
    return taken;
}

static void cancel(struct executor *executor, struct task *task, enum cancel_scope scope)
{
    list_each (link, &CONTAINER_OF(executor, struct dispatcher, executor)->jobs) {
        struct remote_job *job = CONTAINER_OF(link, struct remote_job, link);
        job->recalled |= job->task == task;
        if (job->task == task && (scope == CANCEL_EVEN_IF_STARTED || !job->transfer.peer))
            return_job(job);
    }
}

/* The broker's events */

/* The capacity allows each worker a task to run and another that is claimed and ready. With no
 * worker at all it allows one, so that a job comes to say why it waits. */
static void count_capacity(struct dispatcher *dispatcher)
{
    dispatcher->workers = 0;
    list_each (link, &dispatcher->roster)
        dispatcher->workers += (size_t)MEMBER_AT(link)->presence.workers;
    dispatcher->executor.capacity = MAX(2 * dispatcher->workers, !dispatcher->has_local_workers);
    list_each (link, &dispatcher->solvers)
        count_workers(dispatcher, CONTAINER_OF(link, struct remote_solver, link));
}

static void on_changed(void *owner)
{
    struct dispatcher *dispatcher = owner;
    if (broker_state(dispatcher->broker).error)
        roster_heartbeat(&dispatcher->roster, 0); /* Those who are still there will say so. */
    dispatcher->heartbeats = 0;
    list_each (link, &dispatcher->jobs) {
        struct remote_job *job = CONTAINER_OF(link, struct remote_job, link);
        job->sequence = job->silence = 0; /* In a new stream the sequence would be another job's. */
        if (!job->transfer.peer)
            return_job(job);
    }
    count_capacity(dispatcher);
    dispatcher->changed(dispatcher->context);
}

static void check_job(struct dispatcher *dispatcher, struct remote_job *job)
{
    struct problem problem;
    job->age++;
    if (++job->silence > broker_state(dispatcher->broker).lease && job->transfer.peer)
        lose_holder(job);
    if (job->transfer.peer)
        transfer_heartbeat(&job->transfer);
    else if (job->recalled || job->silence > QUEUE_HEARTBEATS ||
             !can_send(dispatcher, job->solver, job->task, &problem))
        return_job(job);
    else if (job->silence > 2 && job->solver->workers < dispatcher->workers)
        set_load(job, job->load, 0); /* Its own machines are busy, and others may be idle. */
}

static void on_heartbeat(void *owner)
{
    struct dispatcher *dispatcher = owner;
    list_each (link, &dispatcher->solvers)
        CONTAINER_OF(link, struct remote_solver, link)->unserved++;
    dispatcher->heartbeats++;
    bool changed = roster_heartbeat(&dispatcher->roster, broker_state(dispatcher->broker).lease);
    list_each (link, &dispatcher->jobs)
        check_job(dispatcher, CONTAINER_OF(link, struct remote_job, link));
    count_capacity(dispatcher);
    if (changed)
        dispatcher->changed(dispatcher->context);
}

static void on_received(void *owner, const struct cluster_message *message)
{
    struct dispatcher *dispatcher = owner;
    if (message->type >= CLUSTER_PROGRESS && message->type <= CLUSTER_CHUNK) {
        take_job_message(dispatcher, message);
    } else if (message->type == CLUSTER_PRESENCE &&
               roster_update(&dispatcher->roster, message->sender, message->presence)) {
        count_capacity(dispatcher);
        dispatcher->changed(dispatcher->context);
    }
}

static void on_published(void *owner, const char *id, uint64_t sequence, const char *refusal)
{
    struct dispatcher *dispatcher = owner;
    struct remote_job *job = (struct remote_job *)table_find(&dispatcher->by_id, id);
    if (job && refusal)
        postpone_job(job, "", refusal);
    else if (job)
        job->sequence = sequence;
    else if (!refusal)
        broker_delete(dispatcher->broker, sequence);
}

struct dispatcher *dispatcher_open(uv_loop_t *loop, dispatcher_changed *changed, void *context)
{
    static const struct broker_events events = {on_changed, on_heartbeat, on_received, on_published,
                                                NULL};
    struct dispatcher *dispatcher = memory_zeroed(sizeof *dispatcher);
    *dispatcher = (struct dispatcher){.changed = changed, .context = context};
    dispatcher->executor =
        (struct executor){.has_room = has_room, .start = start, .cancel = cancel};
    list_init(&dispatcher->roster);
    list_init(&dispatcher->solvers);
    list_init(&dispatcher->jobs);
    dispatcher->broker = broker_open(loop, &events, dispatcher);
    return dispatcher;
}

struct executor *dispatcher_executor(struct dispatcher *dispatcher)
{
    return &dispatcher->executor;
}

void dispatcher_configure(struct dispatcher *dispatcher, const struct access *access,
                          bool has_local_workers)
{
    dispatcher->has_local_workers = has_local_workers;
    broker_configure(dispatcher->broker, access);
    count_capacity(dispatcher);
}

struct dispatcher_stats dispatcher_stats(const struct dispatcher *dispatcher)
{
    return (struct dispatcher_stats){broker_state(dispatcher->broker), &dispatcher->roster,
                                     dispatcher->by_id.count, dispatcher->sent, dispatcher->lost};
}

void dispatcher_close(struct dispatcher *dispatcher)
{
    list_each (link, &dispatcher->jobs)
        return_job(CONTAINER_OF(link, struct remote_job, link));
    list_each (link, &dispatcher->solvers)
        free(CONTAINER_OF(link, struct remote_solver, link));
    broker_close(dispatcher->broker);
    table_free(&dispatcher->by_id);
    roster_heartbeat(&dispatcher->roster, 0);
    free(dispatcher);
}
