#include "cluster/machine.h"

#include "base/log.h"
#include "cluster/assignments.h"
#include "cluster/fit.h"
#include "cluster/offers.h"

#include <string.h>
#include <unistd.h>

/* A machine that cannot run a solver fails fast, and would otherwise draw most of its jobs. */
#define REST_BEATS 10

/* The state of the queue that one offer draws from. */
struct tap {
    size_t asked; /* Tickets that may still come before the next beat. */
    size_t helping;
    unsigned resting; /* Beats. */
};

struct machine {
    struct pool *pool;
    struct broker *broker;
    struct assignments *assignments;
    struct offers offers;
    struct presence presence;
    struct tap taps[LETTER_MAX_OFFERS]; /* One for each offer. */
    size_t turn;                        /* Which of them is asked first. */
    unsigned lease;                     /* In beats. */
    uint64_t finished;
};

static struct tap *tap_of(struct machine *machine, const char *solver)
{
    for (size_t i = 0; i < machine->presence.offer_count; i++)
        if (strcmp(machine->presence.offers[i].solver, solver) == 0)
            return &machine->taps[i];
    return NULL;
}

static size_t spare_load(const struct machine *machine)
{
    size_t most = machine->presence.workers * ASSIGNMENT_WHOLE;
    size_t load = assignments_load(machine->assignments);
    return load < most ? most - load : 0;
}

/* Every queue is asked for all the free workers, since any of them may get the next job. What
 * arrives after they are taken goes straight back. */
static void pull(void *owner)
{
    struct machine *machine = owner;
    size_t free_workers = spare_load(machine) / ASSIGNMENT_WHOLE;
    size_t count = machine->presence.offer_count, first = machine->turn;
    for (size_t step = 0; step < count && free_workers > 0; step++) {
        size_t i = (first + step) % count;
        struct tap *tap = &machine->taps[i];
        size_t wanted = free_workers * tap->helping;
        if (tap->resting || tap->asked + tap->helping > wanted)
            continue;
        broker_pull(machine->broker, &machine->presence.offers[i], wanted - tap->asked);
        tap->asked = wanted;
    }
}

static void announce(struct machine *machine)
{
    machine->presence.busy = pool_census(machine->pool).busy;
    broker_publish(machine->broker,
                   (struct letter){.type = LETTER_PRESENCE, .presence = &machine->presence});
}

/* The earlier pulls have lapsed. */
static void start_round(struct machine *machine)
{
    for (size_t i = 0; i < machine->presence.offer_count; i++)
        machine->taps[i].asked = 0;
    pull(machine);
    announce(machine);
}

static void take_ticket(struct machine *machine, const struct letter *letter, const char *receipt)
{
    struct tap *tap = tap_of(machine, letter->ticket->wanted.solver);
    struct recipe *recipe = offers_recipe(&machine->offers, letter->ticket);
    if (tap && tap->asked > 0)
        tap->asked--;
    if (!tap || tap->resting || !recipe) {
        broker_settle(machine->broker, receipt, SETTLE_UNFIT);
    } else if (spare_load(machine) == 0) {
        broker_settle(machine->broker, receipt, SETTLE_BUSY);
    } else {
        assignments_accept(machine->assignments, letter, recipe, tap->helping);
        broker_settle(machine->broker, receipt, SETTLE_TAKEN);
        machine->turn = (size_t)(tap - machine->taps) + 1;
    }
    pull(machine);
}

static void on_received(void *owner, const struct letter *letter, const char *receipt)
{
    struct machine *machine = owner;
    if (letter->type == LETTER_TICKET)
        take_ticket(machine, letter, receipt);
    else
        assignments_receive(machine->assignments, letter);
}

static void on_bounced(void *owner, uint64_t job)
{
    assignments_bounce(((struct machine *)owner)->assignments, job);
}

static void on_beat(void *owner)
{
    struct machine *machine = owner;
    for (size_t i = 0; i < machine->presence.offer_count; i++)
        machine->taps[i].resting -= machine->taps[i].resting > 0;
    assignments_beat(machine->assignments, machine->lease);
    start_round(machine);
}

static void on_changed(void *owner)
{
    struct machine *machine = owner;
    assignments_resume(machine->assignments);
    start_round(machine);
}

static void on_ran(void *owner, const struct recipe *recipe, const struct outcome *outcome)
{
    struct machine *machine = owner;
    struct tap *tap = tap_of(machine, recipe->solver);
    machine->finished += outcome->verdict != VERDICT_POSTPONED;
    if (tap && outcome->verdict != VERDICT_POSTPONED) {
        tap->helping = fit_helping(tap->helping, outcome->nanoseconds);
    } else if (tap && !tap->resting) {
        log_warning("leaving %s to other machines for a while: %s", recipe->solver,
                    outcome->diagnostic->message);
        tap->resting = REST_BEATS;
    }
}

struct machine *machine_open(uv_loop_t *loop, const char *program, const struct access *access)
{
    static const struct broker_events events = {on_changed, on_beat, on_received, on_bounced};
    static const struct assignments_events assignments_events = {on_ran, pull};
    struct machine *machine = memory_zeroed(sizeof *machine);
    machine->pool = pool_open(loop, program, 0);
    machine->broker = broker_open(loop, access, BROKER_MACHINE, &events, machine);
    machine->assignments =
        assignments_open(machine->broker, machine->pool, &assignments_events, machine);

    char host[HOST_NAME_MAX + 1] = "";
    gethostname(host, sizeof host);
    snprintf(machine->presence.name, sizeof machine->presence.name, "%s/%d", host, getpid());
    return machine;
}

void machine_configure(struct machine *machine, const struct access *access,
                       const struct settings *settings, struct queues *queues)
{
    machine->lease = (unsigned)(settings->cluster.lease / BROKER_BEAT);
    machine->presence.workers = (size_t)settings->workers;
    offers_set(&machine->offers, queues, &machine->presence);
    for (size_t i = 0; i < machine->presence.offer_count; i++)
        machine->taps[i] = (struct tap){.helping = 1};
    pool_resize(machine->pool, machine->presence.workers);
    pool_trim(machine->pool, 0); /* They hold the old plugins. */
    broker_redirect(machine->broker, access);
}

void machine_trim(struct machine *machine, uint64_t idle_for)
{
    pool_trim(machine->pool, idle_for);
    offers_trim(&machine->offers);
}

struct machine_census machine_census(const struct machine *machine)
{
    return (struct machine_census){broker_trouble(machine->broker), machine->presence.workers,
                                   pool_census(machine->pool).busy, machine->finished};
}

void machine_stop(struct machine *machine)
{
    pool_stop(machine->pool);
    machine->presence.workers = 0;
    announce(machine);
    assignments_close(machine->assignments);
    broker_close(machine->broker);
}

void machine_free(struct machine *machine)
{
    offers_free(&machine->offers);
    pool_free(machine->pool);
    free(machine);
}
