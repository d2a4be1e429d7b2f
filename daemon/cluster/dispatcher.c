#include "cluster/dispatcher.h"

#include "cluster/errands.h"
#include "cluster/fit.h"
#include "pool/blame.h"

#include <string.h>

/* A start, or a restart of the broker or of a machine, is over before any task is postponed. */
#define GRACE_BEATS 6

/* A task that has been on this many machines when they went silent may be the cause. It then
 * rests, twice as long each time, and for a random part so as to shed innocent company. */
#define SUSPICIOUS_LOSSES 3
#define FIRST_REST 30000 /* ms */
#define MAX_DOUBLINGS 10

/* The way out for one version of one solver. */
struct outlet {
    struct list link;
    struct recipe *recipe; /* Any that names it. */
    size_t workers, in_flight, helping;
    unsigned unserved;      /* Beats without workers. */
    struct limits roomiest; /* The most that any of its machines has allowed, even one now gone. */
};

struct dispatcher {
    struct pool_runner runner;
    uv_loop_t *loop;
    struct pool *pool;
    struct broker *broker;
    struct errands *errands;
    struct roster roster;
    struct list outlets;
    unsigned lease; /* In beats. */
    unsigned beats; /* Since the broker last came or went. */
    uint64_t sent, lost;
    dispatcher_changed *changed;
    void *context;
};

static void count_workers(const struct dispatcher *dispatcher, struct outlet *outlet)
{
    outlet->workers =
        roster_workers(&dispatcher->roster, outlet->recipe->solver, outlet->recipe->version);
    if (outlet->workers > 0)
        outlet->unserved = 0;
    roster_raise(&dispatcher->roster, outlet->recipe, &outlet->roomiest);
}

static struct outlet *outlet_of(struct dispatcher *dispatcher, struct recipe *recipe)
{
    list_each (link, &dispatcher->outlets) {
        struct outlet *outlet = CONTAINER_OF(link, struct outlet, link);
        if (strcmp(outlet->recipe->solver, recipe->solver) == 0 &&
            strcmp(outlet->recipe->version, recipe->version) == 0)
            return outlet;
    }
    struct outlet *outlet = memory_zeroed(sizeof *outlet);
    *outlet = (struct outlet){.recipe = recipe_hold(recipe), .helping = 1};
    list_append(&dispatcher->outlets, &outlet->link);
    count_workers(dispatcher, outlet);
    return outlet;
}

/* Slow tasks go one to a worker, so that none waits in a queue while a worker here is free. Quick
 * ones go two helpings to a worker: one to solve, and one under way. */
static bool has_room(const struct dispatcher *dispatcher, const struct outlet *outlet)
{
    return !errands_full(dispatcher->errands) &&
           outlet->in_flight < outlet->workers * (2 * outlet->helping - 1);
}

static struct limits needs_of(const struct task *task)
{
    struct limits needs = task->past.needs;
    needs.max_input = (int64_t)task->input->size;
    fit_lower(&needs, &task->recipe->limits);
    return needs;
}

/* The problem may be NULL. */
static bool can_send(const struct dispatcher *dispatcher, const struct task *task,
                     struct problem *problem)
{
    const char *trouble = broker_trouble(dispatcher->broker);
    struct limits needs = needs_of(task);
    if (trouble)
        return problem && problem_set(problem, "the broker cannot be used: %s", trouble);
    if (uv_now(dispatcher->loop) < task->past.rests_until)
        return problem && problem_set(problem,
                                      "%u times its machine went silent while running it, so it "
                                      "rests before the next try",
                                      task->past.losses);
    return roster_admits(&dispatcher->roster, task->recipe, &needs, problem);
}

static enum pool_interest consider(struct pool_runner *runner, const struct task *task)
{
    struct dispatcher *dispatcher = CONTAINER_OF(runner, struct dispatcher, runner);
    const struct outlet *outlet = outlet_of(dispatcher, task->recipe);
    bool only_hope = pool_census(dispatcher->pool).size == 0;
    if (outlet->workers == 0)
        return only_hope && outlet->unserved >= GRACE_BEATS ? POOL_THIS : POOL_NONE_OF_THESE;
    if (!has_room(dispatcher, outlet))
        return POOL_NONE_OF_THESE;
    return only_hope || can_send(dispatcher, task, NULL) ? POOL_THIS : POOL_NOT_THIS;
}

/* A limit fails a job only if no machine has ever allowed more. If one has, it may come back. */
static bool fail_if_hopeless(struct dispatcher *dispatcher, struct task *task)
{
    const struct outlet *outlet = outlet_of(dispatcher, task->recipe);
    struct limits needs = needs_of(task);
    const struct limit_row *row = fit_shortfall(&outlet->roomiest, &needs);
    if (!row || outlet->workers == 0 || dispatcher->beats < GRACE_BEATS)
        return false;

    if (fit_verdict(row) == VERDICT_REFUSED)
        blame_input_size(&task->outcome, outlet->roomiest.max_input);
    else
        blame_limit(&task->outcome, fit_verdict(row), &outlet->roomiest);
    struct diagnostic cause = *task->outcome.diagnostic;
    diagnostic_set(task->outcome.diagnostic, "%s, if it is raised on a joined machine",
                   cause.message);
    return true;
}

static void take(struct pool_runner *runner, struct task *task)
{
    struct dispatcher *dispatcher = CONTAINER_OF(runner, struct dispatcher, runner);
    struct problem problem;
    if (!can_send(dispatcher, task, &problem)) {
        if (!fail_if_hopeless(dispatcher, task))
            diagnostic_set(outcome_fail(&task->outcome, VERDICT_POSTPONED), "%s", problem.text);
        task->done(task);
        return;
    }
    struct limits needs = needs_of(task);
    outlet_of(dispatcher, task->recipe)->in_flight++;
    dispatcher->sent++;
    errands_send(dispatcher->errands, task, &needs);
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

static void finish(struct task *task, struct outlet *outlet, struct member *member)
{
    struct outcome *outcome = &task->outcome;
    if (outcome->verdict != VERDICT_POSTPONED) {
        outlet->helping = fit_helping(outlet->helping, outcome->nanoseconds);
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
    struct outlet *outlet = outlet_of(dispatcher, task->recipe);
    outlet->in_flight--;
    pool_offer_again(dispatcher->pool);
    if (ending == ENDING_DONE) {
        finish(task, outlet, roster_find(&dispatcher->roster, holder));
        return;
    }
    if (ending == ENDING_LOST)
        note_loss(dispatcher, &task->past);
    outlet->helping = 1;
    pool_hand_back(dispatcher->pool, task);
}

/* The capacity allows each worker a task to run and another that is claimed and ready. With no
 * worker at all it allows one, so that a job comes to say why it waits. */
static void take_stock(struct dispatcher *dispatcher)
{
    size_t workers = roster_workers(&dispatcher->roster, NULL, NULL);
    bool none_at_all = workers == 0 && pool_census(dispatcher->pool).size == 0;
    dispatcher->runner.capacity = none_at_all ? 1 : 2 * workers;
    list_each (link, &dispatcher->outlets)
        count_workers(dispatcher, CONTAINER_OF(link, struct outlet, link));
    pool_offer_again(dispatcher->pool);
}

static void on_changed(void *owner)
{
    struct dispatcher *dispatcher = owner;
    roster_free(&dispatcher->roster); /* Those who are still there say so at their next beat. */
    dispatcher->beats = 0;
    errands_interrupt(dispatcher->errands);
    take_stock(dispatcher);
    dispatcher->changed(dispatcher->context);
}

static void on_beat(void *owner)
{
    struct dispatcher *dispatcher = owner;
    list_each (link, &dispatcher->outlets)
        CONTAINER_OF(link, struct outlet, link)->unserved++;
    dispatcher->beats++;
    bool changed = roster_beat(&dispatcher->roster, dispatcher->lease);
    errands_beat(dispatcher->errands, dispatcher->lease);
    take_stock(dispatcher);
    if (changed)
        dispatcher->changed(dispatcher->context);
}

static void on_received(void *owner, const struct letter *letter, const char *receipt)
{
    (void)receipt;
    struct dispatcher *dispatcher = owner;
    if (letter->type != LETTER_PRESENCE) {
        errands_receive(dispatcher->errands, letter, pool_census(dispatcher->pool).paused);
    } else if (!broker_trouble(dispatcher->broker) &&
               roster_hear(&dispatcher->roster, letter->sender, letter->presence)) {
        take_stock(dispatcher);
        dispatcher->changed(dispatcher->context);
    }
}

static void on_bounced(void *owner, uint64_t job)
{
    (void)owner, (void)job; /* A daemon sends no HOLD. */
}

struct dispatcher *dispatcher_open(uv_loop_t *loop, struct pool *pool, const struct access *access,
                                   int64_t lease, dispatcher_changed *changed, void *context)
{
    static const struct broker_events events = {on_changed, on_beat, on_received, on_bounced};
    struct dispatcher *dispatcher = memory_zeroed(sizeof *dispatcher);
    *dispatcher = (struct dispatcher){.runner = {consider, take, 0},
                                      .loop = loop,
                                      .pool = pool,
                                      .changed = changed,
                                      .context = context};
    list_init(&dispatcher->outlets);
    dispatcher->broker = broker_open(loop, access, BROKER_SPOOL, &events, dispatcher);
    dispatcher->errands = errands_open(loop, dispatcher->broker, on_ended, dispatcher);
    dispatcher_configure(dispatcher, access, lease);
    pool_set_runner(pool, &dispatcher->runner);
    return dispatcher;
}

void dispatcher_configure(struct dispatcher *dispatcher, const struct access *access, int64_t lease)
{
    dispatcher->lease = (unsigned)(lease / BROKER_BEAT);
    broker_redirect(dispatcher->broker, access);
    take_stock(dispatcher);
}

struct dispatcher_census dispatcher_census(const struct dispatcher *dispatcher)
{
    return (struct dispatcher_census){
        .url = url_show(broker_url(dispatcher->broker)),
        .trouble = broker_trouble(dispatcher->broker),
        .roster = &dispatcher->roster,
        .in_flight = errands_count(dispatcher->errands),
        .sent = dispatcher->sent,
        .lost = dispatcher->lost,
    };
}

void dispatcher_close(struct dispatcher *dispatcher)
{
    pool_set_runner(dispatcher->pool, NULL);
    errands_close(dispatcher->errands);
    broker_close(dispatcher->broker);
    list_each (link, &dispatcher->outlets) {
        struct outlet *outlet = CONTAINER_OF(link, struct outlet, link);
        recipe_release(outlet->recipe);
        free(outlet);
    }
    roster_free(&dispatcher->roster);
    free(dispatcher);
}
