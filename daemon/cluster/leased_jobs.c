#include "cluster/leased_jobs.h"

#include "base/io.h"
#include "base/log.h"
#include "base/table.h"
#include "cluster/limits.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>

enum phase { PHASE_FETCHING, PHASE_SOLVING, PHASE_REPORTING };

struct leased_job {
    struct list link;
    struct table_node entry;
    struct cluster_message_key key;
    struct leased_jobs *leased_jobs;
    uint64_t daemon, job;
    struct limits granted, needs;
    size_t load;

    enum phase phase;
    uint64_t offset;  /* How much of the input is here, or of the result is there. */
    uint64_t spoken;  /* How many times speak() was called. */
    bool bulky;       /* It holds a large result. */
    bool invited;     /* To send a result of several pieces. */
    unsigned solving; /* Heartbeats in that phase. */
    unsigned silence; /* Heartbeats since the daemon was heard. */
    bool confirmed;   /* It has been heard at all. */
    bool unwanted;    /* But the pool has yet to let go of it. */

    int file; /* The input, while it is fetched. */
    struct payload input;
    struct task task;
};

struct leased_jobs {
    struct broker *broker;
    struct pool *pool;
    const struct leased_jobs_events *events;
    void *owner;
    struct list all; /* Youngest first, so that those given back keep their order. */
    struct table by_job;
    size_t load, bulky;
};

static void tell(const struct leased_job *leased_job, struct cluster_message message)
{
    message.job = leased_job->job;
    broker_send(leased_job->leased_jobs->broker, leased_job->daemon, message);
}

static void set_load(struct leased_job *leased_job, size_t load)
{
    leased_job->leased_jobs->load += load - leased_job->load;
    leased_job->load = load;
}

/* The load only keeps new jobs away. The rest of a batch is here already, and would go on to make
 * large results faster than they can leave. */
static void set_bulky(struct leased_job *leased_job, bool bulky)
{
    struct leased_jobs *leased_jobs = leased_job->leased_jobs;
    leased_jobs->bulky += (size_t)bulky - leased_job->bulky;
    leased_job->bulky = bulky;
    pool_pause(leased_jobs->pool, leased_jobs->bulky >= pool_stats(leased_jobs->pool).limit);
}

static void destroy(struct leased_job *leased_job)
{
    set_load(leased_job, 0);
    set_bulky(leased_job, false);
    list_remove(&leased_job->link);
    table_remove(&leased_job->leased_jobs->by_job, &leased_job->entry);
    io_close(&leased_job->file);
    payload_free(&leased_job->input);
    outcome_free(&leased_job->task.outcome);
    solver_config_release(leased_job->task.config);
    free(leased_job);
}

static void give_up(struct leased_job *leased_job)
{
    struct leased_jobs *leased_jobs = leased_job->leased_jobs;
    leased_job->unwanted = true;
    if (leased_job->phase == PHASE_SOLVING && !pool_abort(leased_jobs->pool, &leased_job->task))
        return;
    bool weighed = leased_job->load > 0;
    destroy(leased_job);
    if (weighed)
        leased_jobs->events->lightened(leased_jobs->owner);
}

static void hold(const struct leased_job *leased_job)
{
    tell(leased_job, (struct cluster_message){.type = CLUSTER_HOLD, .spoken = leased_job->spoken});
}

static void decline(struct leased_job *leased_job)
{
    tell(leased_job,
         (struct cluster_message){.type = CLUSTER_DECLINE, .needs = &leased_job->needs});
}

static void report(struct leased_job *leased_job)
{
    const struct outcome *outcome = &leased_job->task.outcome;
    struct cluster_message message = {.type = CLUSTER_RESULT, .nanoseconds = outcome->nanoseconds};
    struct failure failure;
    if (outcome->verdict == VERDICT_SOLVED) {
        message.piece = cluster_message_cut(outcome->size, leased_job->offset,
                                            broker_room(leased_job->leased_jobs->broker));
        message.piece.data = outcome->result + leased_job->offset;
        if (message.piece.size < outcome->size && !leased_job->invited)
            message.piece.size = 0;
    } else {
        failure = (struct failure){outcome->verdict, *outcome->diagnostic};
        message.type = CLUSTER_FAILURE;
        message.failure = &failure;
    }
    tell(leased_job, message);
}

/* Sends the message that the leased job is at. To repeat it does no harm. */
static void speak(struct leased_job *leased_job)
{
    leased_job->spoken++;
    if (leased_job->phase == PHASE_FETCHING)
        tell(leased_job, (struct cluster_message){
                             .type = CLUSTER_FETCH,
                             .piece = {leased_job->input.size, leased_job->offset, NULL, 0}});
    else if (leased_job->phase == PHASE_REPORTING)
        report(leased_job);
}

static void enter(struct leased_job *leased_job, enum phase phase)
{
    leased_job->phase = phase;
    leased_job->offset = 0;
    speak(leased_job);
}

static void on_done(struct task *task)
{
    struct leased_job *leased_job = CONTAINER_OF(task, struct leased_job, task);
    struct leased_jobs *leased_jobs = leased_job->leased_jobs;
    const struct outcome *outcome = &task->outcome;
    leased_jobs->events->ran(leased_jobs->owner, task->config, outcome);
    io_close(&leased_job->file);
    payload_free(&leased_job->input);
    if (leased_job->unwanted) {
        destroy(leased_job);
    } else if (machine_limits_outgrown(outcome->verdict, &task->config->limits,
                                       &leased_job->granted, &leased_job->needs)) {
        log_notice("a job of %s goes back, since it exceeds this machine's limits: %s",
                   task->config->solver, outcome->diagnostic->message);
        decline(leased_job);
        destroy(leased_job);
    } else {
        /* A large result keeps its worker from new jobs, which bounds the memory in results. */
        set_bulky(leased_job, outcome->size > PAYLOAD_SMALL);
        set_load(leased_job, leased_job->bulky ? LEASED_JOB_WHOLE : 0);
        enter(leased_job, PHASE_REPORTING);
    }
    leased_jobs->events->lightened(leased_jobs->owner);
}

static void solve(struct leased_job *leased_job)
{
    enter(leased_job, PHASE_SOLVING);
    pool_submit(leased_job->leased_jobs->pool, &leased_job->task);
}

static void fail_input(struct leased_job *leased_job, int error)
{
    diagnostic_set(outcome_fail(&leased_job->task.outcome, VERDICT_POSTPONED),
                   "cannot hold the input: %s", strerror(-error));
    on_done(&leased_job->task);
}

/* The worker gets the descriptor, and must not be able to change what a second try would read. */
static int seal_input(struct leased_job *leased_job)
{
    SCOPED_FD file = io_take(&leased_job->file);
    if (fcntl(file, F_ADD_SEALS, F_SEAL_WRITE | F_SEAL_GROW | F_SEAL_SHRINK | F_SEAL_SEAL) != 0)
        return -errno;
    return payload_load(&leased_job->input, file, leased_job->offset);
}

static void take_input(struct leased_job *leased_job, const struct piece *piece)
{
    if (piece->total != leased_job->input.size || piece->offset != leased_job->offset)
        return;
    int error = io_write(leased_job->file, piece->data, piece->size);
    leased_job->offset += piece->size;
    bool whole = leased_job->offset == piece->total;
    if (!error && whole)
        error = seal_input(leased_job);
    if (error)
        fail_input(leased_job, error);
    else if (whole)
        solve(leased_job);
    else
        speak(leased_job);
}

static void take_more(struct leased_job *leased_job, uint64_t offset)
{
    if (offset >= leased_job->task.outcome.size ||
        (leased_job->invited && offset <= leased_job->offset))
        return;
    leased_job->invited = true;
    leased_job->offset = offset;
    speak(leased_job);
}

static void start(struct leased_job *leased_job, const struct piece *input)
{
    struct payload *payload = &leased_job->input;
    payload->size = input->total;
    if (input->size == input->total && input->size <= PAYLOAD_SMALL) {
        payload->data = memcpy(memory_resize(NULL, 1, input->size + 1), input->data, input->size);
        payload->held = input->size;
        solve(leased_job);
        return;
    }
    set_load(leased_job, LEASED_JOB_WHOLE);
    leased_job->file = memfd_create("spoold-input", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    if (leased_job->file < 0)
        fail_input(leased_job, -errno);
    else
        enter(leased_job, PHASE_FETCHING);
}

static struct leased_job *find(const struct leased_jobs *leased_jobs, uint64_t job)
{
    struct table_node *entry = table_find(&leased_jobs->by_job, cluster_message_key(job).text);
    return entry ? CONTAINER_OF(entry, struct leased_job, entry) : NULL;
}

void leased_jobs_accept(struct leased_jobs *leased_jobs, const struct cluster_message *message,
                        struct solver_config *config, size_t batch_size)
{
    if (find(leased_jobs, message->job))
        return;
    struct leased_job *leased_job = memory_zeroed(sizeof *leased_job);
    *leased_job = (struct leased_job){
        .key = cluster_message_key(message->job),
        .leased_jobs = leased_jobs,
        .daemon = message->sender,
        .job = message->job,
        .granted = message->request->wanted.limits,
        .needs = message->request->needs,
        .file = -1,
        .input = PAYLOAD_NONE,
        .task = {.config = solver_config_hold(config),
                 .input = &leased_job->input,
                 .done = on_done},
    };
    list_append(leased_jobs->all.next, &leased_job->link);
    table_add(&leased_jobs->by_job, &leased_job->entry, leased_job->key.text);
    set_load(leased_job, LEASED_JOB_WHOLE / batch_size);
    hold(leased_job);
    start(leased_job, &message->piece);
}

void leased_jobs_receive(struct leased_jobs *leased_jobs, const struct cluster_message *message)
{
    struct leased_job *leased_job = find(leased_jobs, message->job);
    if (!leased_job || leased_job->daemon != message->sender)
        return;
    leased_job->confirmed = true;
    leased_job->silence = 0;
    if (message->type == CLUSTER_DROP)
        give_up(leased_job);
    else if (message->type == CLUSTER_KEEP && message->spoken == leased_job->spoken)
        speak(leased_job);
    else if (message->type == CLUSTER_INPUT && leased_job->phase == PHASE_FETCHING)
        take_input(leased_job, &message->piece);
    else if (message->type == CLUSTER_MORE && leased_job->phase == PHASE_REPORTING)
        take_more(leased_job, message->piece.offset);
}

/* A daemon that knows of the leased job may only be reconnecting, and has its lease. One that does
 * not is dead, or will send the job again. */
void leased_jobs_bounce(struct leased_jobs *leased_jobs, uint64_t job)
{
    struct leased_job *leased_job = find(leased_jobs, job);
    if (leased_job && !leased_job->confirmed)
        give_up(leased_job);
}

/* A job that was taken for quick is still here a whole heartbeat later. Either it is the slow one,
 * or it waits behind that, and another machine may be free. */
static void review(struct leased_job *leased_job)
{
    struct leased_jobs *leased_jobs = leased_job->leased_jobs;
    if (pool_withdraw(leased_jobs->pool, &leased_job->task)) {
        decline(leased_job);
        destroy(leased_job);
    } else {
        set_load(leased_job, LEASED_JOB_WHOLE);
    }
}

void leased_jobs_heartbeat(struct leased_jobs *leased_jobs, unsigned lease)
{
    unsigned timeout = broker_trouble(leased_jobs->broker) ? BROKER_OUTAGE_LEASES * lease : lease;
    list_each (link, &leased_jobs->all) {
        struct leased_job *leased_job = CONTAINER_OF(link, struct leased_job, link);
        if (leased_job->unwanted || ++leased_job->silence > timeout) {
            decline(leased_job); /* A daemon that was only held up need not wait out its lease. */
            give_up(leased_job);
            continue;
        }
        hold(leased_job);
        if (leased_job->phase == PHASE_SOLVING && ++leased_job->solving > 1)
            review(leased_job);
    }
}

void leased_jobs_resume(struct leased_jobs *leased_jobs)
{
    list_each (link, &leased_jobs->all) {
        struct leased_job *leased_job = CONTAINER_OF(link, struct leased_job, link);
        leased_job->silence = 0;
        speak(leased_job);
    }
}

size_t leased_jobs_load(const struct leased_jobs *leased_jobs)
{
    return leased_jobs->load;
}

struct leased_jobs *leased_jobs_open(struct broker *broker, struct pool *pool,
                                     const struct leased_jobs_events *events, void *owner)
{
    struct leased_jobs *leased_jobs = memory_zeroed(sizeof *leased_jobs);
    *leased_jobs =
        (struct leased_jobs){.broker = broker, .pool = pool, .events = events, .owner = owner};
    list_init(&leased_jobs->all);
    return leased_jobs;
}

void leased_jobs_close(struct leased_jobs *leased_jobs)
{
    list_each (link, &leased_jobs->all) {
        struct leased_job *leased_job = CONTAINER_OF(link, struct leased_job, link);
        decline(leased_job);
        destroy(leased_job);
    }
    table_free(&leased_jobs->by_job);
    free(leased_jobs);
}
