/* The real dispatcher and two real machines, with many jobs, over a broker that the input controls.
 * It loses, delays, repeats and forges messages, breaks connections, restarts the broker and the
 * machines, and cancels jobs. Then all heals. Each job must end once, with the right outcome unless
 * something was forged; and every counter, descriptor and reference must be back at rest. */
#include "base/io.h"
#include "harness/promise.h"
#include "nats.h"
#include "rest.h"
#include "system.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>

#define LEASE 4 /* Heartbeats. */
#define MAX_JOBS 48
#define MAX_LARGE_JOBS 6
#define MAX_SIZE 200000
#define MAX_STEPS 400
#define HEALING_HEARTBEATS 400
#define MACHINES 2
#define SOLVERS 2

enum kind { KIND_QUICK, KIND_SLOW, KIND_IN_FILE, KIND_BAD, KIND_GREEDY, KINDS };

/* An input begins with what the solver is to do, and the result repeats the input. */
struct order {
    uint32_t kind, result_size, index;
};

struct job {
    struct task task;
    struct payload input;
    struct order order;
    enum { WAITING, OUT, ENDED } state;
    bool cancelled;
};

struct world {
    struct party parties[1 + MACHINES]; /* The daemon is last. */
    struct dispatcher *dispatcher;
    struct machine *machines[MACHINES];
    struct solver *solvers[SOLVERS];
    struct access access;
    struct job jobs[MAX_JOBS];
    size_t job_count, large_count, runs;
    bool throttled, forged;
};

static struct world world;

static int file_of(const char *data, size_t size)
{
    int file = memfd_create("fuzz", MFD_CLOEXEC);
    PROMISE(file >= 0 && io_write(file, data, size) == 0, "the harness cannot make a file");
    return file;
}

/* Whichever way they are held. free() them. */
static char *bytes_of(const char *data, int file, size_t size)
{
    char *bytes = memory_zeroed(size + sizeof(struct order));
    if (file >= 0)
        PROMISE(io_read_at(file, bytes, size, 0) == (ssize_t)size, "a file is too short");
    else if (size > 0)
        memcpy(bytes, data, size);
    return bytes;
}

static char *solve(const struct payload *input, struct order *order)
{
    char *bytes = bytes_of(input->data, input->fd, input->size);
    memcpy(order, bytes, sizeof *order);
    order->result_size %= MAX_SIZE + 1;
    char *result = memory_zeroed(order->result_size + 1);
    for (size_t at = 0; at < order->result_size && input->size > 0; at += input->size) {
        size_t left = order->result_size - at;
        memcpy(result + at, bytes, left < input->size ? left : input->size);
    }
    free(bytes);
    return result;
}

/* Each run of a job has another result, so a result that is made of two is seen. */
static void mark_run(char *result, size_t size, uint64_t nanoseconds)
{
    for (size_t at = 0; at < size; at += 4096)
        result[at] = (char)(result[at] ^ (char)nanoseconds);
}

static bool run_task(struct pool *pool)
{
    if (list_empty(&pool->tasks) || pool->paused)
        return false;
    struct task *task = list_first(&pool->tasks, struct task, link);
    list_remove(&task->link);
    struct order order;
    struct outcome *outcome = &task->outcome;
    outcome->result = solve(task->input, &order);
    outcome->size = order.result_size;
    outcome->nanoseconds = ++world.runs + (order.kind == KIND_SLOW ? 1000000000 : 0);
    mark_run(outcome->result, outcome->size, outcome->nanoseconds);
    if (order.kind == KIND_BAD) {
        diagnostic_set(outcome_fail(outcome, VERDICT_BAD_INPUT), "%u", order.index);
    } else if (order.kind == KIND_GREEDY && task->config->limits.memory < limits_default().memory) {
        diagnostic_set(outcome_fail(outcome, VERDICT_NO_MEMORY), "out of memory");
    } else if (order.kind == KIND_IN_FILE) {
        int file = file_of(outcome->result, outcome->size);
        outcome_drop_result(outcome);
        outcome->file = file;
        outcome->in_file = true;
    }
    task->done(task);
    return true;
}

/* The core's part */

static void check_outcome(const struct job *job)
{
    const struct outcome *outcome = &job->task.outcome;
    if (job->order.kind == KIND_BAD) {
        PROMISE(outcome->verdict == VERDICT_BAD_INPUT &&
                    strtoul(outcome->diagnostic->message, NULL, 10) == job->order.index,
                "a job has a wrong failure");
        return;
    }
    PROMISE(outcome->verdict == VERDICT_SOLVED, "a job failed by no fault of its own");
    char *expected = solve(&job->input, &(struct order){0});
    mark_run(expected, job->order.result_size, outcome->nanoseconds);
    char *result = bytes_of(outcome->result, outcome->in_file ? outcome->file : -1, outcome->size);
    PROMISE(outcome->size == job->order.result_size && memcmp(result, expected, outcome->size) == 0,
            "a job has a wrong result");
    free(result);
    free(expected);
}

static void on_done(struct task *task)
{
    struct job *job = CONTAINER_OF(task, struct job, task);
    PROMISE(job->state == OUT, "a job ended twice");
    PROMISE(task->outcome.size <= MAX_SIZE, "a result is over its limit");
    job->state = task->outcome.verdict == VERDICT_POSTPONED ? WAITING : ENDED;
    /* A daemon that has only ever heard the smaller machine fails a job at that one's limit. */
    if (job->state == ENDED && !world.forged &&
        !(job->order.kind == KIND_GREEDY && task->outcome.verdict == VERDICT_NO_MEMORY &&
          strstr(task->outcome.diagnostic->message, "on a joined machine")))
        check_outcome(job);
    outcome_free(&task->outcome);
}

static void on_returned(void *owner, struct list *tasks)
{
    (void)owner;
    list_each (link, tasks) {
        struct job *job = CONTAINER_OF(link, struct job, task.link);
        PROMISE(job->state == OUT, "a job came back that was not out");
        job->state = WAITING;
        list_remove(link);
    }
}

static void on_changed(void *context)
{
    (void)context;
}

/* Returns how many jobs have yet to end. */
static size_t offer_jobs(void)
{
    struct executor *executor = dispatcher_executor(world.dispatcher);
    size_t left = 0;
    for (struct job *job = world.jobs; job < world.jobs + world.job_count; job++) {
        struct task *task = &job->task;
        if (job->state == WAITING && !job->cancelled &&
            executor->has_room(executor, task->config)) {
            job->state = OUT;
            if (executor->start(executor, &task, 1, 1) == 0)
                job->state = WAITING;
        }
        left += job->state != ENDED && !job->cancelled;
    }
    return left;
}

static size_t choose_size(struct choices *choices)
{
    bool large = choose_below(choices, 4) == 3 && world.large_count < MAX_LARGE_JOBS;
    world.large_count += large;
    return (size_t)choose_below(choices, large ? MAX_SIZE + 1 : 256);
}

static void add_job(struct choices *choices)
{
    struct job *job = &world.jobs[world.job_count];
    size_t size = sizeof job->order + choose_size(choices);
    job->order.index = (uint32_t)world.job_count++;
    job->order.kind = (uint32_t)choose_below(choices, KINDS);
    job->order.result_size = (uint32_t)choose_size(choices);
    uint32_t *words = memory_zeroed(size + sizeof *words);
    for (size_t i = 0; i < size / sizeof *words; i += 61)
        words[i] = (uint32_t)i;
    memcpy(words, &job->order, sizeof job->order);
    SCOPED_FD file = file_of((const char *)words, size);
    PROMISE(payload_load(&job->input, file, size) == 0, "the harness cannot load an input");
    free(words);

    struct limits limits = limits_default();
    limits.max_output = MAX_SIZE;
    job->task = (struct task){
        .config = solver_config_new(world.solvers[choose_below(choices, SOLVERS)], "", limits),
        .input = &job->input,
        .done = on_done,
        .name = "name",
        .throttled = &world.throttled};
}

/* A pause takes back a job that has not started. A cancel takes back any, for good. */
static void recall(struct job *job, enum cancel_scope scope)
{
    struct executor *executor = dispatcher_executor(world.dispatcher);
    if (job->state == OUT)
        executor->cancel(executor, &job->task, scope);
    job->cancelled |= scope == CANCEL_EVEN_IF_STARTED;
    PROMISE(!job->cancelled || job->state != OUT, "a cancelled job did not come back at once");
}

/* The machines. The second has less memory. */

static void configure_machine(size_t index, size_t workers)
{
    struct queues *queues = memory_zeroed(sizeof *queues + SOLVERS * sizeof *queues->queue);
    struct limits limits = limits_default();
    limits.memory /= index ? 2 : 1;
    for (; queues->count < SOLVERS; queues->count++) {
        struct queue_config *queue = &queues->queue[queues->count];
        queue->solver = solver_config_new(world.solvers[queues->count], "", limits);
        memcpy(queue->name, queue->solver->solver, sizeof queue->name);
    }
    machine_configure(world.machines[index], &world.access, workers, queues);
    while (queues->count > 0)
        solver_config_release(queues->queue[--queues->count].solver);
    free(queues);
}

static void start_machine(size_t index)
{
    world.machines[index] = machine_open(&world.parties[index].loop, "");
    configure_machine(index, 1 + index);
}

static void stop_machine(size_t index)
{
    machine_stop(world.machines[index]);
    machine_free(world.machines[index]);
}

/* The story */

static void beat(void)
{
    system_advance(BROKER_HEARTBEAT);
    nats_tick();
    for (size_t i = 0; i < COUNT_OF(world.parties); i++)
        system_beat(&world.parties[i]);
}

/* A job that is postponed is offered again only at the next call. */
static void run_smoothly(void)
{
    offer_jobs();
    while (nats_carry(FATE_PASS, NULL) || system_work() || run_task(&world.parties[0].pool) ||
           run_task(&world.parties[1].pool))
        continue;
}

static void step(struct choices *choices)
{
    enum {
        CARRY,
        MEDDLE,
        ADD,
        RUN,
        READ,
        BEAT,
        LONE_BEAT,
        SMOOTH,
        RECALL,
        THROTTLE,
        DISCONNECT,
        FORGET,
        RESTART,
        RELOAD,
        EVENTS
    };
    uint64_t event = choose_below(choices, EVENTS), which = choose_below(choices, 256);
    size_t machine = which % MACHINES;
    if (event == CARRY) {
        for (uint64_t i = 0; i <= which % 32; i++)
            nats_carry(FATE_PASS, NULL);
    } else if (event == MEDDLE) {
        enum fate fate = which == 255 ? FATE_FORGE : (enum fate)(which % FATE_FORGE);
        world.forged |= fate == FATE_FORGE;
        nats_carry(fate, choices);
    } else if (event == ADD) {
        for (uint64_t i = 0; i <= which % 8 && world.job_count < MAX_JOBS; i++)
            add_job(choices);
    } else if (event == RUN) {
        run_task(&world.parties[machine].pool);
    } else if (event == READ) {
        system_work();
    } else if (event == BEAT) {
        beat();
    } else if (event == LONE_BEAT) {
        for (uint64_t i = 0; i <= which / 32; i++)
            system_beat(&world.parties[which % COUNT_OF(world.parties)]);
    } else if (event == SMOOTH) {
        run_smoothly();
    } else if (event == RECALL && world.job_count > 0) {
        recall(&world.jobs[which / 2 % world.job_count], (enum cancel_scope)(which % 2));
    } else if (event == THROTTLE) {
        world.throttled = !world.throttled;
    } else if (event == DISCONNECT) {
        nats_disconnect(which % COUNT_OF(world.parties));
    } else if (event == FORGET) {
        nats_forget();
    } else if (event == RESTART) {
        stop_machine(machine);
        if (which & MACHINES) /* It was killed. */
            nats_lose_all();
        start_machine(machine);
    } else if (event == RELOAD) {
        configure_machine(machine, 1 + which / MACHINES % 3);
    }
    offer_jobs();
}

static bool is_at_rest(void)
{
    return offer_jobs() == 0 && dispatcher_is_at_rest(world.dispatcher) && nats_is_at_rest() &&
           machine_is_at_rest(world.machines[0]) && machine_is_at_rest(world.machines[1]) &&
           !world.parties[0].pool.paused && !world.parties[1].pool.paused;
}

/* A forgery may leave behind a job that nobody can run, but nothing else. */
static void heal(void)
{
    world.throttled = false;
    for (int i = 0; i < (world.forged ? 4 * LEASE : HEALING_HEARTBEATS) && !is_at_rest(); i++) {
        system_advance(UINT32_MAX); /* Past any back-off. */
        beat();
        run_smoothly();
        run_smoothly();
    }
    PROMISE(world.forged || offer_jobs() == 0, "a job never ended");
    PROMISE(world.forged || is_at_rest(), "a counter, a job or a message was left behind");
}

static void open_world(struct choices *choices)
{
    static const size_t batches[] = {1000, 25, 1}, pending[] = {100000, 1000, 2};
    system_start();
    struct nats_limits limits = {.ack_wait = LEASE};
    limits.max_payload = choose_below(choices, 2) ? CLUSTER_MIN_PAYLOAD : 1 << 20;
    limits.max_batch = batches[choose_below(choices, COUNT_OF(batches))];
    limits.max_ack_pending = pending[choose_below(choices, COUNT_OF(pending))];
    nats_start(limits);
    memset(&world, 0, sizeof world);
    world.access = (struct access){.lease = (int64_t)LEASE * BROKER_HEARTBEAT, .url_count = 2};
    for (size_t i = 0; i < SOLVERS; i++) {
        world.solvers[i] = solver_new("");
        world.solvers[i]->manifest.name[0] = (char)('a' + i);
    }
    world.solvers[1]->program = memory_zeroed(sizeof(struct program));
    for (size_t i = 0; i < MACHINES; i++)
        start_machine(i);
    world.dispatcher = dispatcher_open(&world.parties[MACHINES].loop, on_changed, NULL);
    dispatcher_executor(world.dispatcher)->returned = on_returned;
    dispatcher_configure(world.dispatcher, &world.access, choose_below(choices, 2));
    beat();
    run_smoothly();
}

static void close_world(void)
{
    dispatcher_close(world.dispatcher);
    for (size_t i = 0; i < MACHINES; i++)
        stop_machine(i);
    while (system_work())
        continue;
    nats_forget();
    nats_lose_all();
    for (struct job *job = world.jobs; job < world.jobs + world.job_count; job++) {
        PROMISE(job->state != OUT, "a job did not come back when the dispatcher closed");
        payload_free(&job->input);
        solver_config_release(job->task.config);
    }
    for (size_t i = 0; i < SOLVERS; i++) {
        PROMISE(world.solvers[i]->references == 1, "a solver is still held");
        solver_release(world.solvers[i]);
    }
}

static int count_descriptors(void)
{
    int count = 0;
    for (int fd = 0; fd < 48; fd++)
        count += fcntl(fd, F_GETFD) >= 0;
    return count;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct choices choices = {data, size};
    int descriptors = count_descriptors();
    open_world(&choices);
    for (int i = 0; i < MAX_STEPS && choices.size > 0; i++)
        step(&choices);
    heal();
    close_world();
    PROMISE(count_descriptors() == descriptors, "a descriptor was left open");
    return 0;
}
