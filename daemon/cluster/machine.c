#include "cluster/machine.h"

#include "base/log.h"
#include "base/table.h"
#include "cluster/limits.h"
#include "cluster/transfer.h"
#include "host/options.h"
#include "pool/pool.h"

#include <string.h>
#include <unistd.h>

/* A machine that cannot run a solver fails fast, and would otherwise draw most of its jobs. */
#define BACKOFF_HEARTBEATS 10
#define BOUNCE_HEARTBEATS 4 /* No lease is shorter. */

/* The state of the consumer that one offer pulls from. */
struct subscription {
    struct solver_config *config; /* The machine's own. */
    size_t asked;                 /* Job requests that may still come before the next heartbeat. */
    size_t batch_size;
    unsigned backoff; /* Heartbeats. */
};

enum phase { PHASE_FETCHING, PHASE_SOLVING, PHASE_REPORTING };

struct leased_job {
    struct table_node entry; /* First, so that a cast finds the job. */
    struct list link;
    struct machine *machine;
    char ack_subject[NATS_SUBJECT_SIZE];
    struct transfer transfer; /* It has the job's id, and its daemon as the peer. */
    enum phase phase;
    size_t load;
    unsigned age, silence; /* Heartbeats in this phase, and since the daemon was heard. */
    bool confirmed;        /* The daemon has been heard at all. */
    bool dropped;          /* But the pool has yet to let go of it. */
    struct payload input;
    struct task task;
    char name[];
};

struct machine {
    struct pool *pool;
    struct broker *broker;
    struct presence presence;
    struct subscription subscriptions[CLUSTER_MAX_OFFERS]; /* One for each offer. */
    size_t turn;                                           /* Which of them is asked first. */
    struct list jobs;                                      /* Oldest first. */
    struct table by_id;
    size_t load, large_results;
    uint64_t finished;
};

/* Pulling */

static struct subscription *subscription_of(struct machine *machine, const char *solver)
{
    const struct offer *offer = offer_find(&machine->presence, solver);
    return offer ? &machine->subscriptions[offer - machine->presence.offers] : NULL;
}

static size_t spare_load(const struct machine *machine)
{
    size_t most = machine->presence.workers * WORKER_LOAD;
    return machine->load < most ? most - machine->load : 0;
}

/* Every consumer is asked for all the free workers, since any of them may get the next job. What
 * arrives after they are taken goes straight back. */
static void pull(struct machine *machine)
{
    size_t free_workers = spare_load(machine) / WORKER_LOAD, count = machine->presence.offer_count;
    for (size_t step = 0; step < count && free_workers > 0; step++) {
        size_t i = (machine->turn + step) % count;
        struct subscription *subscription = &machine->subscriptions[i];
        size_t wanted = free_workers * subscription->batch_size;
        if (subscription->backoff || subscription->asked + subscription->batch_size > wanted)
            continue;
        broker_pull(machine->broker, &machine->presence.offers[i], wanted - subscription->asked);
        subscription->asked = wanted;
    }
}

/* A leased job's end */

static void set_load(struct leased_job *job, size_t load)
{
    job->machine->load += load - job->load;
    job->load = load;
}

/* A large result keeps its worker from other jobs, even from the rest of a batch, which would go on
 * to make large results faster than they can leave. Only such a result has a load. */
static void count_large_results(struct leased_job *job, int change)
{
    struct machine *machine = job->machine;
    if (job->phase == PHASE_REPORTING && job->load > 0)
        machine->large_results += (size_t)change;
    pool_pause(machine->pool, machine->large_results >= machine->presence.workers);
}

static void free_job(struct leased_job *job)
{
    count_large_results(job, -1);
    set_load(job, 0);
    list_remove(&job->link);
    table_remove(&job->machine->by_id, &job->entry);
    transfer_stop(&job->transfer);
    payload_free(&job->input);
    outcome_free(&job->task.outcome);
    solver_config_release(job->task.config);
    free(job);
}

/* `ack` may be NULL. Kills the solver, if that has no other job; or else at a later heartbeat. */
static void drop(struct leased_job *job, const char *ack)
{
    if (ack)
        broker_ack(job->machine->broker, job->ack_subject, ack);
    job->dropped = true;
    bool stopped = job->machine->presence.workers == 0; /* The pool has then forgotten it. */
    if (job->phase != PHASE_SOLVING || stopped || pool_abort(job->machine->pool, &job->task))
        free_job(job);
}

static void give_back(struct leased_job *job, const char *ack)
{
    transfer_send(&job->transfer, (struct cluster_message){.type = CLUSTER_RELEASE});
    drop(job, ack);
}

/* A leased job's life, from its last phase to its first */

static void report(struct leased_job *job)
{
    const struct outcome *outcome = &job->task.outcome;
    size_t size = outcome->size <= PAYLOAD_SMALL && !outcome->in_file ? outcome->size : 0;
    struct cluster_message message = {CLUSTER_RESULT,
                                      .chunk = {outcome->size, 0, size, outcome->result}};
    struct failure failure;
    if (outcome->verdict != VERDICT_SOLVED) {
        failure =
            (struct failure){outcome->verdict, *outcome->diagnostic, job->task.config->limits};
        message = (struct cluster_message){CLUSTER_FAILURE, .failure = &failure};
    }
    job->age = 0;
    transfer_send(&job->transfer, message);
}

static void on_solved(struct task *task)
{
    struct leased_job *job = CONTAINER_OF(task, struct leased_job, task);
    struct machine *machine = job->machine;
    const struct outcome *outcome = &task->outcome;
    struct subscription *subscription = subscription_of(machine, task->config->solver);
    machine->finished += outcome->verdict != VERDICT_POSTPONED;
    if (subscription && outcome->verdict != VERDICT_POSTPONED) {
        subscription->batch_size = next_batch_size(subscription->batch_size, outcome->nanoseconds);
    } else if (subscription && !subscription->backoff) {
        log_warning("leaving %s to other machines for a while: %s", task->config->solver,
                    outcome->diagnostic->message);
        subscription->backoff = BACKOFF_HEARTBEATS;
    }
    payload_free(&job->input);
    job->phase = PHASE_REPORTING;
    job->transfer.nanoseconds = outcome->nanoseconds;
    set_load(job, outcome->size > PAYLOAD_SMALL ? WORKER_LOAD : 0);
    count_large_results(job, 1);
    if (job->dropped)
        free_job(job);
    else
        report(job);
    pull(machine);
}

static void on_transferred(struct transfer *transfer, struct payload *input, int error)
{
    struct leased_job *job = CONTAINER_OF(transfer, struct leased_job, transfer);
    if (error) {
        count_large_results(job, -1);
        diagnostic_set(outcome_fail(&job->task.outcome, VERDICT_POSTPONED), "cannot %s: %s",
                       job->phase == PHASE_FETCHING ? "hold the input" : "read the result",
                       strerror(-error));
        on_solved(&job->task);
        return;
    }
    job->input = *input;
    job->phase = PHASE_SOLVING;
    job->age = 0;
    pool_submit(job->machine->pool, &job->task);
}

/* The daemon hears of a quick job only by its outcome, which halves the messages. */
static void accept_job(struct machine *machine, const struct cluster_message *message,
                       const struct subscription *subscription)
{
    const struct request *request = message->request;
    const struct solver_config *own = subscription->config;
    struct leased_job *job = memory_zeroed(sizeof *job + strlen(request->name) + 1);
    *job = (struct leased_job){.machine = machine, .input = PAYLOAD_NONE};
    job->task = (struct task){.input = &job->input, .done = on_solved, .name = job->name};
    job->task.config = solver_config_new(
        own->code, request->options, limits_combine(request->wanted.limits, &own->limits, false));
    job->transfer = (struct transfer){machine->broker, message->sender, .done = on_transferred};
    stpcpy(job->transfer.job, message->job);
    stpcpy(job->name, request->name);
    stpcpy(job->ack_subject, message->ack_subject);
    list_append(&machine->jobs, &job->link);
    table_add(&machine->by_id, &job->entry, job->transfer.job);
    set_load(job, WORKER_LOAD /
                      (message->chunk.size < message->chunk.total ? 1 : subscription->batch_size));
    if (job->load == WORKER_LOAD)
        transfer_send(&job->transfer, (struct cluster_message){.type = CLUSTER_PROGRESS});
    transfer_download(&job->transfer, &message->chunk);
}

/* The broker's events */

static bool can_run(const struct subscription *subscription, const struct request *request)
{
    return subscription && !subscription->backoff &&
           strcmp(offer_of(subscription->config).version, request->wanted.version) == 0 &&
           !limits_shortfall(&subscription->config->limits, &request->needs);
}

/* For a cause that the daemon cannot see in the offer. If this is lost, it publishes anew. */
static void postpone_request(struct machine *machine, const struct cluster_message *message,
                             const struct problem *cause)
{
    struct failure failure = {VERDICT_POSTPONED, .limits = message->request->wanted.limits};
    struct cluster_message reply = {CLUSTER_FAILURE, .failure = &failure};
    diagnostic_set(&failure.diagnostic, "%s", cause->text);
    memcpy(reply.job, message->job, sizeof reply.job);
    broker_send(machine->broker, message->sender, reply);
    broker_ack(machine->broker, message->ack_subject, ACK_DONE);
}

/* `job` is what the machine has of it already, or NULL. */
static void take_request(struct machine *machine, struct leased_job *job,
                         const struct cluster_message *message)
{
    struct subscription *subscription = subscription_of(machine, message->request->wanted.solver);
    struct options options;
    struct problem problem;
    if (subscription && subscription->asked > 0)
        subscription->asked--;
    if (job && !job->dropped) {
        stpcpy(job->ack_subject, message->ack_subject);
    } else if (job || !can_run(subscription, message->request)) {
        broker_ack(machine->broker, message->ack_subject, ACK_NEGATIVE_DELAYED);
    } else if (!options_parse(&options, &subscription->config->code->manifest,
                              message->request->options, &problem)) {
        postpone_request(machine, message, &problem); /* Another plugin of the same version. */
    } else if (spare_load(machine) == 0) {
        broker_ack(machine->broker, message->ack_subject, ACK_NEGATIVE);
    } else {
        machine->turn = (size_t)(subscription - machine->subscriptions) + 1;
        accept_job(machine, message, subscription);
    }
}

static void take_job_message(struct leased_job *job, const struct cluster_message *message)
{
    const struct outcome *outcome = &job->task.outcome;
    struct payload result = {outcome->size, outcome->result, 0,
                             .fd = outcome->in_file ? outcome->file : -1};
    bool reporting = job->phase == PHASE_REPORTING;
    job->confirmed = true;
    job->silence = 0;
    if (message->type == CLUSTER_DONE || message->type == CLUSTER_REVOKE)
        drop(job, message->type == CLUSTER_DONE ? ACK_DONE : NULL);
    else if (message->type != CLUSTER_KEEP)
        transfer_receive(&job->transfer, message, reporting ? &result : NULL);
    else if (reporting && job->age > 0) /* Had the outcome been taken, DONE would have come. */
        report(job);
}

static void on_received(void *owner, const struct cluster_message *message)
{
    struct machine *machine = owner;
    struct leased_job *job = (struct leased_job *)table_find(&machine->by_id, message->job);
    if (message->type == CLUSTER_REQUEST)
        take_request(machine, job, message);
    else if (job && !job->dropped && job->transfer.peer == message->sender)
        take_job_message(job, message);
    pull(machine);
}

/* A daemon that has never answered for the job is most likely dead, and gets only the time to reach
 * another node. One that has answered gets its lease. */
static void on_bounced(void *owner, const char *id)
{
    struct machine *machine = owner;
    struct leased_job *job = (struct leased_job *)table_find(&machine->by_id, id);
    unsigned nearly_over = broker_state(machine->broker).lease - BOUNCE_HEARTBEATS;
    if (job && !job->confirmed && job->silence < nearly_over)
        job->silence = nearly_over;
}

/* A job that was taken for quick may still be here a whole heartbeat later. Either it is the slow
 * one, or it waits behind that, and another machine may be free. */
static void check_job(struct machine *machine, struct leased_job *job)
{
    bool overdue = ++job->age > 1 && job->phase == PHASE_SOLVING;
    if (job->dropped) {
        drop(job, NULL);
    } else if (++job->silence > broker_state(machine->broker).lease) {
        give_back(job, ACK_DONE); /* If the daemon lives, it publishes the job again. */
    } else if (overdue && pool_withdraw(machine->pool, &job->task)) {
        job->phase = PHASE_FETCHING; /* The pool no longer has it. */
        give_back(job, ACK_NEGATIVE);
    } else {
        if (overdue)
            set_load(job, WORKER_LOAD);
        if (job->age > 1 || job->load == WORKER_LOAD || job->phase == PHASE_REPORTING)
            transfer_send(&job->transfer, (struct cluster_message){.type = CLUSTER_PROGRESS});
        broker_ack(machine->broker, job->ack_subject, ACK_IN_PROGRESS);
        transfer_heartbeat(&job->transfer);
    }
}

/* The earlier pulls have expired, or were lost. */
static void announce(struct machine *machine)
{
    for (size_t i = 0; i < machine->presence.offer_count; i++)
        machine->subscriptions[i].asked = 0;
    pull(machine);
    machine->presence.busy = pool_stats(machine->pool).busy;
    broker_send(machine->broker, 0,
                (struct cluster_message){CLUSTER_PRESENCE, .presence = &machine->presence});
}

static void on_heartbeat(void *owner)
{
    struct machine *machine = owner;
    for (size_t i = 0; i < machine->presence.offer_count; i++)
        machine->subscriptions[i].backoff -= machine->subscriptions[i].backoff > 0;
    list_each (link, &machine->jobs)
        check_job(machine, CONTAINER_OF(link, struct leased_job, link));
    announce(machine);
}

static void on_changed(void *owner)
{
    struct machine *machine = owner;
    list_each (link, &machine->jobs)
        CONTAINER_OF(link, struct leased_job, link)->silence = 0;
    if (!broker_state(machine->broker).error)
        announce(machine);
}

struct machine *machine_open(uv_loop_t *loop, const char *program)
{
    static const struct broker_events events = {on_changed, on_heartbeat, on_received, NULL,
                                                on_bounced};
    struct machine *machine = memory_zeroed(sizeof *machine);
    list_init(&machine->jobs);
    machine->pool = pool_open(loop, program, 0);
    machine->broker = broker_open(loop, &events, machine);

    char host[HOST_NAME_MAX + 1] = "";
    gethostname(host, sizeof host);
    snprintf(machine->presence.name, sizeof machine->presence.name, "%s/%d", host, getpid());
    return machine;
}

static void withdraw_offers(struct machine *machine)
{
    while (machine->presence.offer_count > 0)
        solver_config_release(machine->subscriptions[--machine->presence.offer_count].config);
}

/* A solver's limits on this machine are those of its own queue. */
void machine_configure(struct machine *machine, const struct access *access, size_t workers,
                       const struct queues *queues)
{
    struct presence *presence = &machine->presence;
    withdraw_offers(machine);
    for (size_t i = 0; i < queues->count; i++) {
        struct solver_config *config = queues->queue[i].solver;
        if (!config || strcmp(queues->queue[i].name, config->solver) != 0)
            continue;
        if (presence->offer_count == CLUSTER_MAX_OFFERS) {
            log_error("the solver %s is left out: a machine offers at most %d", config->solver,
                      CLUSTER_MAX_OFFERS);
            continue;
        }
        machine->subscriptions[presence->offer_count] =
            (struct subscription){solver_config_hold(config), .batch_size = 1};
        presence->offers[presence->offer_count++] = offer_of(config);
    }
    presence->workers = workers;
    pool_resize(machine->pool, workers);
    broker_configure(machine->broker, access);
}

void machine_stop_idle(struct machine *machine)
{
    pool_resize(machine->pool, machine->presence.workers);
}

struct machine_stats machine_stats(const struct machine *machine)
{
    return (struct machine_stats){broker_state(machine->broker).error, machine->presence.workers,
                                  pool_stats(machine->pool).busy, machine->finished};
}

/* The delay keeps its jobs from going to its own pulls. */
void machine_stop(struct machine *machine)
{
    pool_stop(machine->pool);
    machine->presence.workers = 0;
    announce(machine);
    list_each (link, &machine->jobs)
        give_back(CONTAINER_OF(link, struct leased_job, link), ACK_NEGATIVE_DELAYED);
    broker_close(machine->broker);
}

void machine_free(struct machine *machine)
{
    table_free(&machine->by_id);
    withdraw_offers(machine);
    pool_free(machine->pool);
    free(machine);
}
