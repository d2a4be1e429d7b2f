#include "cluster/remote_jobs.h"

#include "base/io.h"
#include "base/table.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>

#define MAX_REMOTE_JOBS 4096
#define MAX_CARRIED ((size_t)8 << 20)     /* Bytes of input in the job requests that are out. */
#define MAX_RECEIVING ((size_t)128 << 20) /* Bytes of unfinished results, unless there is one. */

struct remote_job {
    struct list link;
    struct table_node entry;
    struct cluster_message_key key;
    struct remote_jobs *remote_jobs;
    struct task *task;
    uint64_t job;
    uint64_t holder;  /* 0 while the job request is in its queue. */
    unsigned silence; /* In heartbeats. */
    size_t carried;
    struct reading *reading;
    char *result; /* While its pieces arrive. */
    size_t result_size, received;
};

/* A piece of a large input, on its way from the disk. It may outlive its remote job and the task.
 */
struct reading {
    uv_work_t work;
    struct remote_job *remote_job; /* Or NULL. */
    int fd;
    struct piece piece;
    ssize_t count;
    char data[];
};

struct remote_jobs {
    uv_loop_t *loop;
    struct broker *broker;
    remote_job_ended *ended;
    void *owner;
    struct list all; /* Youngest first, since each goes back to the front of its lane. */
    struct table by_job;
    uint64_t next_job;
    size_t carried, receiving;
};

static void answer(const struct remote_job *remote_job, enum cluster_message_type type,
                   struct piece piece)
{
    broker_send(remote_job->remote_jobs->broker, remote_job->holder,
                (struct cluster_message){.type = type, .job = remote_job->job, .piece = piece});
}

static void end(struct remote_job *remote_job, enum ending ending)
{
    struct remote_jobs *remote_jobs = remote_job->remote_jobs;
    if (remote_job->holder)
        answer(remote_job, CLUSTER_DROP, (struct piece){0});
    if (remote_job->reading)
        remote_job->reading->remote_job = NULL;
    remote_jobs->carried -= remote_job->carried;
    remote_jobs->receiving -= remote_job->result_size;
    list_remove(&remote_job->link);
    table_remove(&remote_jobs->by_job, &remote_job->entry);
    remote_jobs->ended(remote_jobs->owner, remote_job->task, ending, remote_job->holder);
    free(remote_job->result);
    free(remote_job);
}

static void postpone(struct remote_job *remote_job, const char *what, const char *cause)
{
    diagnostic_set(outcome_fail(&remote_job->task->outcome, VERDICT_POSTPONED), "%s: %s", what,
                   cause);
    remote_job->task->outcome.nanoseconds = 0;
    end(remote_job, ENDING_DONE);
}

void remote_jobs_send(struct remote_jobs *remote_jobs, struct task *task,
                      const struct limits *needs)
{
    const struct solver_config *config = task->config;
    struct request request;
    memcpy(request.wanted.solver, config->solver, sizeof config->solver);
    memcpy(request.wanted.version, config->version, sizeof config->version);
    request.wanted.limits = config->limits;
    request.needs = *needs;
    snprintf(request.options, sizeof request.options, "%s", config->options);

    const struct payload *input = task->input;
    bool fits =
        input->held == input->size &&
        input->held <= cluster_message_request_room(&request, broker_room(remote_jobs->broker));
    struct remote_job *remote_job = memory_zeroed(sizeof *remote_job);
    *remote_job = (struct remote_job){.key = cluster_message_key(remote_jobs->next_job),
                                      .remote_jobs = remote_jobs,
                                      .task = task,
                                      .job = remote_jobs->next_job,
                                      .carried = fits ? input->held : 0};
    remote_jobs->next_job++;
    remote_jobs->carried += remote_job->carried;
    list_append(remote_jobs->all.next, &remote_job->link);
    table_add(&remote_jobs->by_job, &remote_job->entry, remote_job->key.text);
    broker_publish(
        remote_jobs->broker,
        (struct cluster_message){.type = CLUSTER_REQUEST,
                                 .job = remote_job->job,
                                 .piece = {input->size, 0, input->data, remote_job->carried},
                                 .request = &request});
}

void remote_jobs_cancel(struct remote_jobs *remote_jobs, const struct task *task, bool even_held)
{
    list_each (link, &remote_jobs->all) {
        struct remote_job *remote_job = CONTAINER_OF(link, struct remote_job, link);
        if (remote_job->task == task && (even_held || !remote_job->holder))
            end(remote_job, ENDING_RETURNED);
    }
}

static void read_piece(uv_work_t *work)
{
    struct reading *reading = CONTAINER_OF(work, struct reading, work);
    reading->count =
        io_read_at(reading->fd, reading->data, reading->piece.size, (off_t)reading->piece.offset);
    io_close(&reading->fd);
}

static void on_read(uv_work_t *work, int status)
{
    (void)status;
    struct reading *reading = CONTAINER_OF(work, struct reading, work);
    struct remote_job *remote_job = reading->remote_job;
    if (remote_job) {
        remote_job->reading = NULL;
        if (reading->count != (ssize_t)reading->piece.size)
            postpone(remote_job, "cannot read the input",
                     reading->count < 0 ? strerror((int)-reading->count) : "it has become shorter");
        else if (reading->piece.size <=
                 broker_room(remote_job->remote_jobs->broker) - CLUSTER_PIECE_OVERHEAD)
            answer(remote_job, CLUSTER_INPUT, reading->piece);
    }
    free(reading);
}

static void start_reading(struct remote_job *remote_job, struct piece piece)
{
    int fd = fcntl(remote_job->task->input->fd, F_DUPFD_CLOEXEC, 0);
    if (fd < 0) {
        postpone(remote_job, "cannot read the input", strerror(errno));
        return;
    }
    struct reading *reading = memory_resize(NULL, 1, sizeof *reading + piece.size);
    *reading = (struct reading){.remote_job = remote_job, .fd = fd, .piece = piece};
    reading->piece.data = reading->data;
    remote_job->reading = reading;
    uv_queue_work(remote_job->remote_jobs->loop, &reading->work, read_piece, on_read);
}

static void take_fetch(struct remote_job *remote_job, uint64_t offset)
{
    const struct payload *input = remote_job->task->input;
    if (remote_job->reading || offset >= input->size)
        return;
    struct piece piece =
        cluster_message_cut(input->size, offset, broker_room(remote_job->remote_jobs->broker));
    if (input->held < input->size) {
        start_reading(remote_job, piece);
    } else {
        piece.data = input->data + offset;
        answer(remote_job, CLUSTER_INPUT, piece);
    }
}

/* Returns whether there is now room for the result. If not, its machine will try again. */
static bool begin_result(struct remote_job *remote_job, const struct piece *first)
{
    struct remote_jobs *remote_jobs = remote_job->remote_jobs;
    size_t size = (size_t)first->total;
    bool crowded = remote_jobs->receiving > 0 && remote_jobs->receiving + size > MAX_RECEIVING;
    const bool *throttled = remote_job->task->throttled;
    if (first->size < size && ((throttled && *throttled) || crowded))
        return false;
    if (first->total > (uint64_t)remote_job->task->config->limits.max_output) {
        postpone(remote_job, "the machine is faulty", "it sent a result larger than 'max_output'");
        return false;
    }
    remote_job->result = malloc(size + 1);
    if (!remote_job->result) {
        postpone(remote_job, "cannot receive the result", strerror(ENOMEM));
        return false;
    }
    remote_job->result_size = size;
    remote_jobs->receiving += size;
    return true;
}

static void take_result(struct remote_job *remote_job, const struct cluster_message *message)
{
    const struct piece *piece = &message->piece;
    if (!remote_job->result && !begin_result(remote_job, piece))
        return;
    if (piece->total == remote_job->result_size && piece->offset == remote_job->received) {
        memcpy(remote_job->result + remote_job->received, piece->data, piece->size);
        remote_job->received += piece->size;
    }
    if (remote_job->received < remote_job->result_size) {
        answer(remote_job, CLUSTER_MORE,
               (struct piece){.total = remote_job->result_size, .offset = remote_job->received});
        return;
    }
    remote_job->task->outcome = (struct outcome){.result = remote_job->result,
                                                 .size = remote_job->result_size,
                                                 .nanoseconds = message->nanoseconds};
    remote_job->result = NULL;
    end(remote_job, ENDING_DONE);
}

static void take_failure(struct remote_job *remote_job, const struct cluster_message *message)
{
    struct outcome *outcome = &remote_job->task->outcome;
    *outcome_fail(outcome, message->failure->verdict) = message->failure->diagnostic;
    outcome->nanoseconds = message->nanoseconds;
    end(remote_job, ENDING_DONE);
}

void remote_jobs_receive(struct remote_jobs *remote_jobs, const struct cluster_message *message)
{
    if (message->type < CLUSTER_HOLD || message->type > CLUSTER_DECLINE)
        return;
    struct table_node *entry =
        table_find(&remote_jobs->by_job, cluster_message_key(message->job).text);
    struct remote_job *remote_job = entry ? CONTAINER_OF(entry, struct remote_job, entry) : NULL;
    if (!remote_job || (remote_job->holder && remote_job->holder != message->sender)) {
        broker_send(remote_jobs->broker, message->sender,
                    (struct cluster_message){.type = CLUSTER_DROP, .job = message->job});
        return;
    }
    remote_job->holder = message->sender;
    remote_job->silence = 0;
    if (message->type == CLUSTER_HOLD) {
        broker_send(remote_jobs->broker, remote_job->holder,
                    (struct cluster_message){
                        .type = CLUSTER_KEEP, .job = remote_job->job, .spoken = message->spoken});
    } else if (message->type == CLUSTER_FETCH) {
        take_fetch(remote_job, message->piece.offset);
    } else if (message->type == CLUSTER_RESULT) {
        take_result(remote_job, message);
    } else if (message->type == CLUSTER_FAILURE) {
        take_failure(remote_job, message);
    } else {
        remote_job->task->past.needs = *message->needs;
        end(remote_job, ENDING_RETURNED);
    }
}

void remote_jobs_heartbeat(struct remote_jobs *remote_jobs, unsigned lease)
{
    bool outage = broker_trouble(remote_jobs->broker);
    list_each (link, &remote_jobs->all) {
        struct remote_job *remote_job = CONTAINER_OF(link, struct remote_job, link);
        unsigned timeout = !remote_job->holder ? BROKER_QUEUE_HEARTBEATS
                           : outage            ? BROKER_OUTAGE_LEASES * lease
                                               : lease;
        if (++remote_job->silence > timeout)
            end(remote_job, remote_job->holder && !outage ? ENDING_LOST : ENDING_RETURNED);
    }
}

void remote_jobs_interrupt(struct remote_jobs *remote_jobs)
{
    list_each (link, &remote_jobs->all) {
        struct remote_job *remote_job = CONTAINER_OF(link, struct remote_job, link);
        remote_job->silence = 0;
        if (!remote_job->holder)
            end(remote_job, ENDING_RETURNED);
    }
}

bool remote_jobs_full(const struct remote_jobs *remote_jobs)
{
    return remote_jobs_count(remote_jobs) >= MAX_REMOTE_JOBS || remote_jobs->carried >= MAX_CARRIED;
}

size_t remote_jobs_count(const struct remote_jobs *remote_jobs)
{
    return remote_jobs->by_job.count;
}

struct remote_jobs *remote_jobs_open(uv_loop_t *loop, struct broker *broker,
                                     remote_job_ended *ended, void *owner)
{
    struct remote_jobs *remote_jobs = memory_zeroed(sizeof *remote_jobs);
    *remote_jobs =
        (struct remote_jobs){.loop = loop, .broker = broker, .ended = ended, .owner = owner};
    /* A random start keeps the numbers of two daemons apart. */
    remote_jobs->next_job = broker_address(broker);
    list_init(&remote_jobs->all);
    return remote_jobs;
}

void remote_jobs_close(struct remote_jobs *remote_jobs)
{
    list_each (link, &remote_jobs->all)
        end(CONTAINER_OF(link, struct remote_job, link), ENDING_RETURNED);
    table_free(&remote_jobs->by_job);
    free(remote_jobs);
}
