/* One job between a daemon's remote jobs and two machines' leased jobs, over a network that the
 * input controls: it loses, repeats, reorders and forges messages, and lets time pass. Then the
 * network heals, and the job must end exactly once; with the right result, unless something was
 * forged. */
#include "cluster/leased_jobs.h"
#include "cluster/remote_jobs.h"
#include "harness/choices.h"
#include "harness/promise.h"
#include "network.h"

#include <string.h>

#define LEASE 4
#define MAX_SIZE 1500
#define MAX_STEPS 300
#define HEALING_HEARTBEATS (4 * (BROKER_QUEUE_HEARTBEATS + LEASE))

enum { DAEMON = 1, FIRST_MACHINE, MACHINES = 2 };

/* Takes the place of pool/pool.c. Its solver repeats the input up to the size of the result. */
struct pool {
    struct list tasks;
};

struct world {
    struct list packets;
    struct broker brokers[1 + MACHINES];
    struct remote_jobs *remote_jobs;
    struct leased_jobs *machines[MACHINES];
    struct pool pool;
    struct task task;
    size_t result_size, next_machine;
    bool out, done, forged, behind;
};

void pool_submit(struct pool *pool, struct task *task)
{
    list_append(&pool->tasks, &task->link);
}

/* With one job there is never another to hold up. */
void pool_pause(struct pool *pool, bool paused)
{
    (void)pool, (void)paused;
}

struct worker_stats pool_stats(const struct pool *pool)
{
    (void)pool;
    return (struct worker_stats){.limit = 1};
}

bool pool_withdraw(struct pool *pool, struct task *task)
{
    (void)pool, (void)task;
    return false;
}

/* The first task is in a batch, which cannot be broken off. */
bool pool_abort(struct pool *pool, struct task *task)
{
    if (pool->tasks.next == &task->link)
        return false;
    list_remove(&task->link);
    return true;
}

static char *solve(const struct payload *input, size_t size)
{
    char *result = memory_zeroed(size + 1);
    for (size_t i = 0; i < size && input->held > 0; i++)
        result[i] = input->data[i % input->held];
    return result;
}

static void run_task(struct world *world)
{
    if (list_empty(&world->pool.tasks))
        return;
    struct task *task = list_first(&world->pool.tasks, struct task, link);
    list_remove(&task->link);
    task->outcome = (struct outcome){.result = solve(task->input, world->result_size),
                                     .size = world->result_size};
    task->done(task);
}

static void on_ended(void *owner, struct task *task, enum ending ending, uint64_t holder)
{
    (void)holder;
    struct world *world = owner;
    PROMISE(world->out, "an errand ended twice");
    PROMISE(task->outcome.size <= MAX_SIZE, "a result is over its limit");
    world->out = false;
    world->done = ending == ENDING_DONE;
}

static void on_ran(void *owner, const struct solver_config *config, const struct outcome *outcome)
{
    (void)owner, (void)config, (void)outcome;
}

static void on_lightened(void *owner)
{
    (void)owner;
}

static void send_job(struct world *world)
{
    world->task.throttled = &world->behind;
    if (world->out || world->done)
        return;
    world->out = true;
    remote_jobs_send(world->remote_jobs, &world->task,
                     &(struct limits){.max_input = (int64_t)world->task.input->size});
}

static void deliver(struct world *world, const struct packet *packet)
{
    struct cluster_message message;
    union cluster_message_body body;
    if (!cluster_message_get(&message, &body, packet->bytes.data, packet->bytes.size)) {
        PROMISE(world->forged, "an honest message was refused");
    } else if (message.type == CLUSTER_REQUEST) {
        if (message.piece.total <= MAX_SIZE)
            leased_jobs_accept(world->machines[world->next_machine++ % MACHINES], &message,
                               world->task.config, 1);
    } else if (packet->to == DAEMON) {
        remote_jobs_receive(world->remote_jobs, &message);
    } else if (packet->to - FIRST_MACHINE < MACHINES) {
        leased_jobs_receive(world->machines[packet->to - FIRST_MACHINE], &message);
    }
}

static void heartbeat(struct world *world)
{
    remote_jobs_heartbeat(world->remote_jobs, LEASE);
    for (size_t i = 0; i < MACHINES; i++)
        leased_jobs_heartbeat(world->machines[i], LEASE);
}

static void meddle(struct world *world, struct packet *packet, struct choices *choices)
{
    enum { PASS, LOSE, REPEAT, DELAY, FORGE, FATES };
    uint64_t fate = choose_below(choices, FATES);
    if (fate == FORGE) {
        packet->bytes.data[choose_below(choices, packet->bytes.size)] =
            (char)choose_below(choices, 256);
        world->forged = true;
        return;
    }
    if (fate == REPEAT || fate == DELAY)
        network_add(&world->packets, packet->to, packet->bytes.data, packet->bytes.size);
    if (fate == PASS || fate == REPEAT)
        deliver(world, packet);
    network_remove(packet);
}

static void step(struct world *world, struct choices *choices)
{
    enum { PACKET, RUN, HEARTBEAT, RECONNECT, DISK, EVENTS };
    uint64_t event = choose_below(choices, EVENTS);
    send_job(world);
    if (event == PACKET && !list_empty(&world->packets)) {
        meddle(world, list_first(&world->packets, struct packet, link), choices);
    } else if (event == RUN) {
        run_task(world);
    } else if (event == HEARTBEAT) {
        heartbeat(world);
    } else if (event == RECONNECT) {
        remote_jobs_interrupt(world->remote_jobs);
        leased_jobs_resume(world->machines[0]);
    } else if (event == DISK) {
        world->behind = !world->behind;
    }
}

static void heal(struct world *world)
{
    world->behind = false;
    for (int i = 0; i < HEALING_HEARTBEATS; i++) {
        send_job(world);
        while (!list_empty(&world->packets) || !list_empty(&world->pool.tasks)) {
            run_task(world);
            if (!list_empty(&world->packets))
                meddle(world, list_first(&world->packets, struct packet, link),
                       &(struct choices){0});
        }
        heartbeat(world);
    }
}

static void check_end(const struct world *world)
{
    const struct outcome *outcome = &world->task.outcome;
    if (world->forged)
        return;
    char *expected = solve(world->task.input, world->result_size);
    PROMISE(world->done, "the job never ended");
    PROMISE(outcome->verdict == VERDICT_SOLVED && outcome->size == world->result_size &&
                memcmp(outcome->result, expected, outcome->size) == 0,
            "the job has a wrong outcome");
    free(expected);
    for (size_t i = 0; i < MACHINES; i++)
        PROMISE(leased_jobs_load(world->machines[i]) == 0, "a machine has lost a worker for good");
}

static void open_world(struct world *world)
{
    static const struct leased_jobs_events events = {on_ran, on_lightened};
    list_init(&world->packets);
    list_init(&world->pool.tasks);
    for (size_t i = 0; i < COUNT_OF(world->brokers); i++)
        world->brokers[i] = (struct broker){DAEMON + i, &world->packets};
    world->remote_jobs = remote_jobs_open(NULL, &world->brokers[0], on_ended, world);
    for (size_t i = 0; i < MACHINES; i++)
        world->machines[i] = leased_jobs_open(&world->brokers[1 + i], &world->pool, &events, world);

    struct limits limits = limits_default();
    limits.max_output = MAX_SIZE;
    struct solver *solver = solver_new("");
    solver->manifest = (struct manifest){.name = "any"};
    world->task.config = solver_config_new(solver, "", limits);
    solver_release(solver);
}

static void close_world(struct world *world)
{
    remote_jobs_close(world->remote_jobs);
    for (size_t i = 0; i < MACHINES; i++)
        leased_jobs_close(world->machines[i]);
    list_each (link, &world->packets)
        network_remove(CONTAINER_OF(link, struct packet, link));
    outcome_free(&world->task.outcome);
    solver_config_release(world->task.config);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct choices choices = {data, size};
    struct payload input = PAYLOAD_NONE;
    input.size = input.held = (size_t)choose_below(&choices, MAX_SIZE + 1);
    input.data = memory_zeroed(input.held + 1);
    for (size_t i = 0; i < input.held; i++)
        input.data[i] = (char)(i % 251);

    struct world world = {.task.input = &input,
                          .result_size = (size_t)choose_below(&choices, MAX_SIZE + 1)};
    open_world(&world);
    for (int i = 0; i < MAX_STEPS && choices.size > 0; i++)
        step(&world, &choices);
    heal(&world);
    check_end(&world);
    close_world(&world);
    payload_free(&input);
    return 0;
}
