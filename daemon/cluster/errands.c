#include "cluster/errands.h"

#include "base/io.h"
#include "base/table.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>

#define MAX_ERRANDS 4096
#define MAX_CARRIED ((size_t)8 << 20)     /* Bytes of input in the tickets that are out. */
#define MAX_RECEIVING ((size_t)128 << 20) /* Bytes of unfinished results, unless there is one. */

struct errand {
    struct list link;
    struct table_node entry;
    struct letter_key key;
    struct errands *errands;
    struct task *task;
    uint64_t job;
    uint64_t holder;  /* 0 while the ticket is in its queue. */
    unsigned silence; /* In beats. */
    size_t carried;
    struct reading *reading;
    char *result; /* While its pieces arrive. */
    size_t result_size, received;
};

/* A piece of a large input, on its way from the disk. It may outlive its errand and the task. */
struct reading {
    uv_work_t work;
    struct errand *errand; /* Or NULL. */
    int fd;
    struct piece piece;
    ssize_t count;
    char data[];
};

struct errands {
    uv_loop_t *loop;
    struct broker *broker;
    errand_ended *ended;
    void *owner;
    struct list all; /* Youngest first, since each goes back to the front of its lane. */
    struct table by_job;
    uint64_t next_job;
    size_t carried, receiving;
};

static void answer(const struct errand *errand, enum letter_type type, struct piece piece)
{
    broker_send(errand->errands->broker, errand->holder,
                (struct letter){.type = type, .job = errand->job, .piece = piece});
}

static void end(struct errand *errand, enum ending ending)
{
    struct errands *errands = errand->errands;
    if (errand->holder)
        answer(errand, LETTER_DROP, (struct piece){0});
    if (errand->reading)
        errand->reading->errand = NULL;
    errands->carried -= errand->carried;
    errands->receiving -= errand->result_size;
    list_remove(&errand->link);
    table_remove(&errands->by_job, &errand->entry);
    errands->ended(errands->owner, errand->task, ending, errand->holder);
    free(errand->result);
    free(errand);
}

static void postpone(struct errand *errand, const char *what, const char *cause)
{
    diagnostic_set(outcome_fail(&errand->task->outcome, VERDICT_POSTPONED), "%s: %s", what, cause);
    errand->task->outcome.nanoseconds = 0;
    end(errand, ENDING_DONE);
}

void errands_send(struct errands *errands, struct task *task, const struct limits *needs)
{
    const struct recipe *recipe = task->recipe;
    struct ticket ticket;
    memcpy(ticket.wanted.solver, recipe->solver, sizeof recipe->solver);
    memcpy(ticket.wanted.version, recipe->version, sizeof recipe->version);
    ticket.wanted.limits = recipe->limits;
    ticket.needs = *needs;
    snprintf(ticket.options, sizeof ticket.options, "%s", recipe->options);

    const struct payload *input = task->input;
    bool fits = input->held == input->size &&
                input->held <= letter_ticket_room(&ticket, broker_room(errands->broker));
    struct errand *errand = memory_zeroed(sizeof *errand);
    *errand = (struct errand){.key = letter_key(errands->next_job),
                              .errands = errands,
                              .task = task,
                              .job = errands->next_job,
                              .carried = fits ? input->held : 0};
    errands->next_job++;
    errands->carried += errand->carried;
    list_append(errands->all.next, &errand->link);
    table_add(&errands->by_job, &errand->entry, errand->key.text);
    broker_publish(errands->broker,
                   (struct letter){.type = LETTER_TICKET,
                                   .job = errand->job,
                                   .piece = {input->size, 0, input->data, errand->carried},
                                   .ticket = &ticket});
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
    struct errand *errand = reading->errand;
    if (errand) {
        errand->reading = NULL;
        if (reading->count != (ssize_t)reading->piece.size)
            postpone(errand, "cannot read the input",
                     reading->count < 0 ? strerror((int)-reading->count) : "it has become shorter");
        else if (reading->piece.size <=
                 broker_room(errand->errands->broker) - LETTER_PIECE_OVERHEAD)
            answer(errand, LETTER_INPUT, reading->piece);
    }
    free(reading);
}

static void start_reading(struct errand *errand, struct piece piece)
{
    int fd = fcntl(errand->task->input->fd, F_DUPFD_CLOEXEC, 0);
    if (fd < 0) {
        postpone(errand, "cannot read the input", strerror(errno));
        return;
    }
    struct reading *reading = memory_resize(NULL, 1, sizeof *reading + piece.size);
    *reading = (struct reading){.errand = errand, .fd = fd, .piece = piece};
    reading->piece.data = reading->data;
    errand->reading = reading;
    uv_queue_work(errand->errands->loop, &reading->work, read_piece, on_read);
}

static void take_fetch(struct errand *errand, uint64_t offset)
{
    const struct payload *input = errand->task->input;
    if (errand->reading || offset >= input->size)
        return;
    struct piece piece = letter_cut(input->size, offset, broker_room(errand->errands->broker));
    if (input->held < input->size) {
        start_reading(errand, piece);
    } else {
        piece.data = input->data + offset;
        answer(errand, LETTER_INPUT, piece);
    }
}

/* Returns whether there is now room for the result. If not, its machine will try again. */
static bool begin_result(struct errand *errand, const struct piece *first, bool behind)
{
    struct errands *errands = errand->errands;
    size_t size = (size_t)first->total;
    bool crowded = errands->receiving > 0 && errands->receiving + size > MAX_RECEIVING;
    if (first->size < size && (behind || crowded))
        return false;
    if (first->total > (uint64_t)errand->task->recipe->limits.max_output) {
        postpone(errand, "the machine is faulty", "it sent a result larger than 'max_output'");
        return false;
    }
    errand->result = malloc(size + 1);
    if (!errand->result) {
        postpone(errand, "cannot receive the result", strerror(ENOMEM));
        return false;
    }
    errand->result_size = size;
    errands->receiving += size;
    return true;
}

static void take_result(struct errand *errand, const struct letter *letter, bool behind)
{
    const struct piece *piece = &letter->piece;
    if (!errand->result && !begin_result(errand, piece, behind))
        return;
    if (piece->total == errand->result_size && piece->offset == errand->received) {
        memcpy(errand->result + errand->received, piece->data, piece->size);
        errand->received += piece->size;
    }
    if (errand->received < errand->result_size) {
        answer(errand, LETTER_MORE,
               (struct piece){.total = errand->result_size, .offset = errand->received});
        return;
    }
    errand->task->outcome = (struct outcome){
        .result = errand->result, .size = errand->result_size, .nanoseconds = letter->nanoseconds};
    errand->result = NULL;
    end(errand, ENDING_DONE);
}

static void take_failure(struct errand *errand, const struct letter *letter)
{
    struct outcome *outcome = &errand->task->outcome;
    *outcome_fail(outcome, letter->failure->verdict) = letter->failure->diagnostic;
    outcome->nanoseconds = letter->nanoseconds;
    end(errand, ENDING_DONE);
}

void errands_receive(struct errands *errands, const struct letter *letter, bool behind)
{
    if (letter->type < LETTER_HOLD || letter->type > LETTER_DECLINE)
        return;
    struct table_node *entry = table_find(&errands->by_job, letter_key(letter->job).text);
    struct errand *errand = entry ? CONTAINER_OF(entry, struct errand, entry) : NULL;
    if (!errand || (errand->holder && errand->holder != letter->sender)) {
        broker_send(errands->broker, letter->sender,
                    (struct letter){.type = LETTER_DROP, .job = letter->job});
        return;
    }
    errand->holder = letter->sender;
    errand->silence = 0;
    if (letter->type == LETTER_HOLD) {
        broker_send(
            errands->broker, errand->holder,
            (struct letter){.type = LETTER_KEEP, .job = errand->job, .spoken = letter->spoken});
    } else if (letter->type == LETTER_FETCH) {
        take_fetch(errand, letter->piece.offset);
    } else if (letter->type == LETTER_RESULT) {
        take_result(errand, letter, behind);
    } else if (letter->type == LETTER_FAILURE) {
        take_failure(errand, letter);
    } else {
        errand->task->past.needs = *letter->needs;
        end(errand, ENDING_RETURNED);
    }
}

void errands_beat(struct errands *errands, unsigned lease)
{
    bool outage = broker_trouble(errands->broker);
    list_each (link, &errands->all) {
        struct errand *errand = CONTAINER_OF(link, struct errand, link);
        unsigned patience = !errand->holder ? BROKER_QUEUE_BEATS
                            : outage        ? BROKER_OUTAGE_LEASES * lease
                                            : lease;
        if (++errand->silence > patience)
            end(errand, errand->holder && !outage ? ENDING_LOST : ENDING_RETURNED);
    }
}

void errands_interrupt(struct errands *errands)
{
    list_each (link, &errands->all) {
        struct errand *errand = CONTAINER_OF(link, struct errand, link);
        errand->silence = 0;
        if (!errand->holder)
            end(errand, ENDING_RETURNED);
    }
}

bool errands_full(const struct errands *errands)
{
    return errands_count(errands) >= MAX_ERRANDS || errands->carried >= MAX_CARRIED;
}

size_t errands_count(const struct errands *errands)
{
    return errands->by_job.count;
}

struct errands *errands_open(uv_loop_t *loop, struct broker *broker, errand_ended *ended,
                             void *owner)
{
    struct errands *errands = memory_zeroed(sizeof *errands);
    *errands = (struct errands){.loop = loop, .broker = broker, .ended = ended, .owner = owner};
    /* A random start keeps the numbers of two daemons apart. */
    errands->next_job = broker_address(broker);
    list_init(&errands->all);
    return errands;
}

void errands_close(struct errands *errands)
{
    list_each (link, &errands->all)
        end(CONTAINER_OF(link, struct errand, link), ENDING_RETURNED);
    table_free(&errands->by_job);
    free(errands);
}
