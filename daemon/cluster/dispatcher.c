#include "cluster/dispatcher.h"

#include "cluster/limits.h"
#include "cluster/remote_jobs.h"
#include "pool/blame.h"

#include <string.h>

/* A start, or a restart of the broker or of a machine, is over before any task is postponed. */
#define GRACE_HEARTBEATS 6

/* A task that has been on this many machines when they went silent may be the cause. It then
 * rests, twice as long each time, and for a random part so as to shed innocent company. */
#define SUSPICIOUS_LOSSES 3
#define FIRST_REST 30000 /* ms */
#define MAX_DOUBLINGS 10

/* The way out for one version of one solver. */
struct remote_solver {
    struct list link;
    struct solver_config *config; /* Any that names it. */
    size_t workers, in_flight, batch_size;
    unsigned unserved;      /* Heartbeats without workers. */
    struct limits roomiest; /* The most that any of its machines has allowed, even one now gone. */
};

struct dispatcher {
    struct executor executor;
    uv_loop_t *loop;
    bool only_hope; /* The daemon has no workers of its own. */
    struct broker *broker;
    struct remote_jobs *remote_jobs;
    struct roster roster;
    struct list remote_solvers;
    unsigned lease;      /* In heartbeats. */
    unsigned heartbeats; /* Since the broker last came or went. */
    uint64_t sent, lost;
    dispatcher_changed *changed;
    void *context;
};

static void count_workers(const struct dispatcher *dispatcher, struct remote_solver *remote_solver)
{
    remote_solver->workers = roster_workers(&dispatcher->roster, remote_solver->config->solver,
                                            remote_solver->config->version);
    if (remote_solver->workers > 0)
        remote_solver->unserved = 0;
    roster_raise(&dispatcher->roster, remote_solver->config, &remote_solver->roomiest);
}

static struct remote_solver *remote_solver_of(struct dispatcher *dispatcher,
                                              struct solver_config *config)
{
    list_each (link, &dispatcher->remote_solvers) {
        struct remote_solver *remote_solver = CONTAINER_OF(link, struct remote_solver, link);
        if (strcmp(remote_solver->config->solver, config->solver) == 0 &&
            strcmp(remote_solver->config->version, config->version) == 0)
            return remote_solver;
    }
    struct remote_solver *remote_solver = memory_zeroed(sizeof *remote_solver);
    *remote_solver = (struct remote_solver){.config = solver_config_hold(config), .batch_size = 1};
    list_append(&dispatcher->remote_solvers, &remote_solver->link);
    count_workers(dispatcher, remote_solver);
    return remote_solver;
}

/* Slow tasks go one to a worker, so that none waits in a queue while a worker here is free. Quick
 * ones go two batches to a worker: one to solve, and one under way. */
static bool has_room(struct executor *executor, struct solver_config *config)
{
    struct dispatcher *dispatcher = CONTAINER_OF(executor, struct dispatcher, executor);
    const struct remote_solver *solver = remote_solver_of(dispatcher, config);
    if (solver->workers == 0) /* A task is then taken only to be told why it waits. */
        return dispatcher->only_hope && solver->unserved >= GRACE_HEARTBEATS;
    return !remote_jobs_full(dispatcher->remote_jobs) &&
           solver->in_flight < solver->workers * (2 * solver->batch_size - 1);
}

static struct limits needs_of(const struct task *task)
{
    struct limits needs = task->past.needs;
    needs.max_input = (int64_t)task->input->size;
    machine_limits_lower(&needs, &task->config->limits);
    return needs;
}

/* The problem may be NULL. */
static bool can_send(const struct dispatcher *dispatcher, const struct task *task,
                     struct problem *problem)
{
    const char *trouble = broker_trouble(dispatcher->broker);
    struct limits needs = needs_of(task);
    if (task->config->code->program)
        return problem &&
               problem_set(problem,
                           "a program runs only on the spool's own workers, and 'workers' is 0");
    if (trouble)
        return problem && problem_set(problem, "the broker cannot be used: %s", trouble);
    if (uv_now(dispatcher->loop) < task->past.rests_until)
        return problem && problem_set(problem,
                                      "%u times its machine went silent while running it, so it "
                                      "rests before the next try",
                                      task->past.losses);
    return roster_admits(&dispatcher->roster, task->config, &needs, problem);
}

/* A limit fails a job only if no machine has ever allowed more. If one has, it may come back. */
static bool fail_if_hopeless(struct dispatcher *dispatcher, struct task *task)
{
    const struct remote_solver *remote_solver = remote_solver_of(dispatcher, task->config);
    struct limits needs = needs_of(task);
    const struct limit_row *row = machine_limits_shortfall(&remote_solver->roomiest, &needs);
    if (!row || remote_solver->workers == 0 || dispatcher->heartbeats < GRACE_HEARTBEATS)
        return false;

    if (machine_limits_verdict(row) == VERDICT_REFUSED)
        blame_input_size(&task->outcome, remote_solver->roomiest.max_input);
    else
        blame_limit(&task->outcome, machine_limits_verdict(row), &remote_solver->roomiest);
    struct diagnostic cause = *task->outcome.diagnostic;
    diagnostic_set(task->outcome.diagnostic, "%s, if it is raised on a joined machine",
                   cause.message);
    return true;
}

static void take(struct dispatcher *dispatcher, struct task *task)
{
    struct problem problem;
    if (!can_send(dispatcher, task, &problem)) {
        if (!fail_if_hopeless(dispatcher, task))
            diagnostic_set(outcome_fail(&task->outcome, VERDICT_POSTPONED), "%s", problem.text);
        task->done(task);
        return;
    }
    struct limits needs = needs_of(task);
    remote_solver_of(dispatcher, task->config)->in_flight++;
    dispatcher->sent++;
    remote_jobs_send(dispatcher->remote_jobs, task, &needs);
}

static size_t start(struct executor *executor, struct task **tasks, size_t count, size_t batch_size)
{
    (void)batch_size; /* Each machine makes its own batches. */
    struct dispatcher *dispatcher = CONTAINER_OF(executor, struct dispatcher, executor);
    size_t taken = 0;
    for (size_t i = 0; i < count && has_room(executor, tasks[i]->config); i++) {
        if (dispatcher->only_hope || can_send(dispatcher, tasks[i], NULL)) {
            take(dispatcher, tasks[i]);
            tasks[i] = NULL;
            taken++;
        }
    }
    return taken;
}

static void cancel(struct executor *executor, struct task *task, enum cancel_scope scope)
{
    remote_jobs_cancel(CONTAINER_OF(executor, struct dispatcher, executor)->remote_jobs, task,
                       scope == CANCEL_EVEN_IF_STARTED);
}

static void note_loss(struct dispatcher *dispatcher, struct task_past *past)
{
    dispatcher->lost++;
    if (++past->losses < SUSPICIOUS_LOSSES)
        return;
    unsigned doublings = past->losses - SUSPICIOUS_LOSSES;
    uint32_t rest = (uint32_t)FIRST_REST << (doublings < MAX_DOUBLINGS ? doublings : MAX_DOUBLINGS);
    past->rests_until = uv_now(dispatcher->loop) + rest + arc4random_uniform(rest);
}

static void finish(struct task *task, struct remote_solver *remote_solver, struct member *member)
{
    struct outcome *outcome = &task->outcome;
    if (outcome->verdict != VERDICT_POSTPONED) {
        remote_solver->batch_size =
            next_batch_size(remote_solver->batch_size, outcome->nanoseconds);
        if (member)
            member->finished++;
    } else if (member) {
        struct diagnostic cause = *outcome->diagnostic;
        diagnostic_set(outcome->diagnostic, "with %s: %s", member->name, cause.message);
    }
    task->done(task);
}

static void on_ended(void *owner, struct task *task, enum ending ending, uint64_t holder)
{
    struct dispatcher *dispatcher = owner;
    struct remote_solver *remote_solver = remote_solver_of(dispatcher, task->config);
    remote_solver->in_flight--;
    if (ending == ENDING_DONE) {
        finish(task, remote_solver, roster_find(&dispatcher->roster, holder));
        return;
    }
    if (ending == ENDING_LOST)
        note_loss(dispatcher, &task->past);
    remote_solver->batch_size = 1;
    struct list returned;
    list_init(&returned);
    list_append(&returned, &task->link);
    dispatcher->executor.returned(dispatcher->executor.owner, &returned);
}

/* The capacity allows each worker a task to run and another that is claimed and ready. With no
 * worker at all it allows one, so that a job comes to say why it waits. */
static void take_stock(struct dispatcher *dispatcher)
{
    size_t workers = roster_workers(&dispatcher->roster, NULL, NULL);
    dispatcher->executor.capacity = workers == 0 && dispatcher->only_hope ? 1 : 2 * workers;
    list_each (link, &dispatcher->remote_solvers)
        count_workers(dispatcher, CONTAINER_OF(link, struct remote_solver, link));
}

static void on_changed(void *owner)
{
    struct dispatcher *dispatcher = owner;
    /* Those who are still there say so at their next heartbeat. */
    roster_free(&dispatcher->roster);
    dispatcher->heartbeats = 0;
    remote_jobs_interrupt(dispatcher->remote_jobs);
    take_stock(dispatcher);
    dispatcher->changed(dispatcher->context);
}

static void on_heartbeat(void *owner)
{
    struct dispatcher *dispatcher = owner;
    list_each (link, &dispatcher->remote_solvers)
        CONTAINER_OF(link, struct remote_solver, link)->unserved++;
    dispatcher->heartbeats++;
    bool changed = roster_heartbeat(&dispatcher->roster, dispatcher->lease);
    remote_jobs_heartbeat(dispatcher->remote_jobs, dispatcher->lease);
    take_stock(dispatcher);
    if (changed)
        dispatcher->changed(dispatcher->context);
}

static void on_received(void *owner, const struct cluster_message *message, const char *receipt)
{
    (void)receipt;
    struct dispatcher *dispatcher = owner;
    if (message->type != CLUSTER_PRESENCE) {
        remote_jobs_receive(dispatcher->remote_jobs, message);
    } else if (!broker_trouble(dispatcher->broker) &&
               roster_hear(&dispatcher->roster, message->sender, message->presence)) {
        take_stock(dispatcher);
        dispatcher->changed(dispatcher->context);
    }
}

static void on_bounced(void *owner, uint64_t job)
{
    (void)owner, (void)job; /* A daemon sends no HOLD. */
}

struct dispatcher *dispatcher_open(uv_loop_t *loop, const struct access *access,
                                   dispatcher_changed *changed, void *context)
{
    static const struct broker_events events = {on_changed, on_heartbeat, on_received, on_bounced};
    struct dispatcher *dispatcher = memory_zeroed(sizeof *dispatcher);
    *dispatcher =
        (struct dispatcher){.executor = {.has_room = has_room, .start = start, .cancel = cancel},
                            .loop = loop,
                            .changed = changed,
                            .context = context};
    list_init(&dispatcher->remote_solvers);
    dispatcher->broker = broker_open(loop, access, BROKER_SPOOL, &events, dispatcher);
    dispatcher->remote_jobs = remote_jobs_open(loop, dispatcher->broker, on_ended, dispatcher);
    return dispatcher;
}

struct executor *dispatcher_executor(struct dispatcher *dispatcher)
{
    return &dispatcher->executor;
}

void dispatcher_configure(struct dispatcher *dispatcher, const struct access *access,
                          const struct settings *settings)
{
    dispatcher->only_hope = settings->workers == 0;
    dispatcher->lease = (unsigned)(settings->cluster.lease / BROKER_HEARTBEAT);
    broker_redirect(dispatcher->broker, access);
    take_stock(dispatcher);
}

struct dispatcher_stats dispatcher_stats(const struct dispatcher *dispatcher)
{
    return (struct dispatcher_stats){
        .url = url_show(broker_url(dispatcher->broker)),
        .trouble = broker_trouble(dispatcher->broker),
        .roster = &dispatcher->roster,
        .in_flight = remote_jobs_count(dispatcher->remote_jobs),
        .sent = dispatcher->sent,
        .lost = dispatcher->lost,
    };
}

void dispatcher_close(struct dispatcher *dispatcher)
{
    remote_jobs_close(dispatcher->remote_jobs);
    broker_close(dispatcher->broker);
    list_each (link, &dispatcher->remote_solvers) {
        struct remote_solver *remote_solver = CONTAINER_OF(link, struct remote_solver, link);
        solver_config_release(remote_solver->config);
        free(remote_solver);
    }
    roster_free(&dispatcher->roster);
    free(dispatcher);
}
