#include "cluster/machine.h"

#include "base/log.h"
#include "cluster/leased_jobs.h"
#include "cluster/limits.h"
#include "cluster/offers.h"

#include <string.h>
#include <unistd.h>

/* A machine that cannot run a solver fails fast, and would otherwise draw most of its jobs. */
#define REST_HEARTBEATS 10

/* The state of the queue that one offer draws from. */
struct subscription {
    size_t asked; /* Job requests that may still come before the next heartbeat. */
    size_t batch_size;
    unsigned resting; /* Heartbeats. */
};

struct machine {
    struct pool *pool;
    struct broker *broker;
    struct leased_jobs *leased_jobs;
    struct offers offers;
    struct presence presence;
    struct subscription subscriptions[CLUSTER_MAX_OFFERS]; /* One for each offer. */
    size_t turn;                                           /* Which of them is asked first. */
    unsigned lease;                                        /* In heartbeats. */
    uint64_t finished;
};

static struct subscription *subscription_of(struct machine *machine, const char *solver)
{
    for (size_t i = 0; i < machine->presence.offer_count; i++)
        if (strcmp(machine->presence.offers[i].solver, solver) == 0)
            return &machine->subscriptions[i];
    return NULL;
}

static size_t spare_load(const struct machine *machine)
{
    size_t most = machine->presence.workers * LEASED_JOB_WHOLE;
    size_t load = leased_jobs_load(machine->leased_jobs);
    return load < most ? most - load : 0;
}

/* Every queue is asked for all the free workers, since any of them may get the next job. What
 * arrives after they are taken goes straight back. */
static void pull(void *owner)
{
    struct machine *machine = owner;
    size_t free_workers = spare_load(machine) / LEASED_JOB_WHOLE;
    size_t count = machine->presence.offer_count, first = machine->turn;
    for (size_t step = 0; step < count && free_workers > 0; step++) {
        size_t i = (first + step) % count;
        struct subscription *subscription = &machine->subscriptions[i];
        size_t wanted = free_workers * subscription->batch_size;
        if (subscription->resting || subscription->asked + subscription->batch_size > wanted)
            continue;
        broker_pull(machine->broker, &machine->presence.offers[i], wanted - subscription->asked);
        subscription->asked = wanted;
    }
}

static void announce(struct machine *machine)
{
    machine->presence.busy = pool_stats(machine->pool).busy;
    broker_publish(machine->broker, (struct cluster_message){.type = CLUSTER_PRESENCE,
                                                             .presence = &machine->presence});
}

/* The earlier pulls have lapsed. */
static void start_round(struct machine *machine)
{
    for (size_t i = 0; i < machine->presence.offer_count; i++)
        machine->subscriptions[i].asked = 0;
    pull(machine);
    announce(machine);
}

static void take_request(struct machine *machine, const struct cluster_message *message,
                         const char *receipt)
{
    struct subscription *subscription = subscription_of(machine, message->request->wanted.solver);
    struct solver_config *config = offers_config(&machine->offers, message->request);
    if (subscription && subscription->asked > 0)
        subscription->asked--;
    if (!subscription || subscription->resting || !config) {
        broker_settle(machine->broker, receipt, SETTLE_UNUSABLE);
    } else if (spare_load(machine) == 0) {
        broker_settle(machine->broker, receipt, SETTLE_BUSY);
    } else {
        leased_jobs_accept(machine->leased_jobs, message, config, subscription->batch_size);
        broker_settle(machine->broker, receipt, SETTLE_TAKEN);
        machine->turn = (size_t)(subscription - machine->subscriptions) + 1;
    }
    pull(machine);
}

static void on_received(void *owner, const struct cluster_message *message, const char *receipt)
{
    struct machine *machine = owner;
    if (message->type == CLUSTER_REQUEST)
        take_request(machine, message, receipt);
    else
        leased_jobs_receive(machine->leased_jobs, message);
}

static void on_bounced(void *owner, uint64_t job)
{
    leased_jobs_bounce(((struct machine *)owner)->leased_jobs, job);
}

static void on_heartbeat(void *owner)
{
    struct machine *machine = owner;
    for (size_t i = 0; i < machine->presence.offer_count; i++)
        machine->subscriptions[i].resting -= machine->subscriptions[i].resting > 0;
    leased_jobs_heartbeat(machine->leased_jobs, machine->lease);
    start_round(machine);
}

static void on_changed(void *owner)
{
    struct machine *machine = owner;
    leased_jobs_resume(machine->leased_jobs);
    start_round(machine);
}

static void on_ran(void *owner, const struct solver_config *config, const struct outcome *outcome)
{
    struct machine *machine = owner;
    struct subscription *subscription = subscription_of(machine, config->solver);
    machine->finished += outcome->verdict != VERDICT_POSTPONED;
    if (subscription && outcome->verdict != VERDICT_POSTPONED) {
        subscription->batch_size = next_batch_size(subscription->batch_size, outcome->nanoseconds);
    } else if (subscription && !subscription->resting) {
        log_warning("leaving %s to other machines for a while: %s", config->solver,
                    outcome->diagnostic->message);
        subscription->resting = REST_HEARTBEATS;
    }
}

struct machine *machine_open(uv_loop_t *loop, const char *program, const struct access *access)
{
    static const struct broker_events events = {on_changed, on_heartbeat, on_received, on_bounced};
    static const struct leased_jobs_events leased_jobs_events = {on_ran, pull};
    struct machine *machine = memory_zeroed(sizeof *machine);
    machine->pool = pool_open(loop, program, 0);
    machine->broker = broker_open(loop, access, BROKER_MACHINE, &events, machine);
    machine->leased_jobs =
        leased_jobs_open(machine->broker, machine->pool, &leased_jobs_events, machine);

    char host[HOST_NAME_MAX + 1] = "";
    gethostname(host, sizeof host);
    snprintf(machine->presence.name, sizeof machine->presence.name, "%s/%d", host, getpid());
    return machine;
}

void machine_configure(struct machine *machine, const struct access *access,
                       const struct settings *settings, struct queues *queues)
{
    machine->lease = (unsigned)(settings->cluster.lease / BROKER_HEARTBEAT);
    machine->presence.workers = (size_t)settings->workers;
    offers_set(&machine->offers, queues, &machine->presence);
    for (size_t i = 0; i < machine->presence.offer_count; i++)
        machine->subscriptions[i] = (struct subscription){.batch_size = 1};
    pool_resize(machine->pool, machine->presence.workers);
    broker_redirect(machine->broker, access);
}

void machine_stop_idle(struct machine *machine)
{
    pool_resize(machine->pool, machine->presence.workers);
}

void machine_trim(struct machine *machine)
{
    offers_trim(&machine->offers);
}

struct machine_stats machine_stats(const struct machine *machine)
{
    return (struct machine_stats){broker_trouble(machine->broker), machine->presence.workers,
                                  pool_stats(machine->pool).busy, machine->finished};
}

void machine_stop(struct machine *machine)
{
    pool_stop(machine->pool);
    machine->presence.workers = 0;
    announce(machine);
    leased_jobs_close(machine->leased_jobs);
    broker_close(machine->broker);
}

void machine_free(struct machine *machine)
{
    offers_free(&machine->offers);
    pool_free(machine->pool);
    free(machine);
}
