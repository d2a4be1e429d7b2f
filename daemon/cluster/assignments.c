#include "cluster/assignments.h"

#include "base/io.h"
#include "base/log.h"
#include "base/table.h"
#include "cluster/fit.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>

enum phase { PHASE_FETCHING, PHASE_SOLVING, PHASE_REPORTING };

struct assignment {
    struct list link;
    struct table_node entry;
    struct letter_key key;
    struct assignments *assignments;
    uint64_t daemon, job;
    struct limits granted, needs;
    size_t load;

    enum phase phase;
    uint64_t offset;  /* How much of the input is here, or of the result is there. */
    uint64_t spoken;  /* How many times speak() was called. */
    bool bulky;       /* It holds a large result. */
    bool invited;     /* To send a result of several pieces. */
    unsigned solving; /* Beats in that phase. */
    unsigned silence; /* Beats since the daemon was heard. */
    bool confirmed;   /* It has been heard at all. */
    bool unwanted;    /* But the pool has yet to let go of it. */

    int file; /* The input, while it is fetched. */
    struct payload input;
    struct task task;
};

struct assignments {
    struct broker *broker;
    struct pool *pool;
    const struct assignments_events *events;
    void *owner;
    struct list all; /* Youngest first, so that those given back keep their order. */
    struct table by_job;
    size_t load, bulky;
};

static void tell(const struct assignment *assignment, struct letter letter)
{
    letter.job = assignment->job;
    broker_send(assignment->assignments->broker, assignment->daemon, letter);
}

static void set_load(struct assignment *assignment, size_t load)
{
    assignment->assignments->load += load - assignment->load;
    assignment->load = load;
}

/* The load only keeps new jobs away. The rest of a helping is here already, and would go on to make
 * large results faster than they can leave. */
static void set_bulky(struct assignment *assignment, bool bulky)
{
    struct assignments *assignments = assignment->assignments;
    assignments->bulky += (size_t)bulky - assignment->bulky;
    assignment->bulky = bulky;
    pool_pause(assignments->pool, assignments->bulky >= pool_census(assignments->pool).size);
}

static void destroy(struct assignment *assignment)
{
    set_load(assignment, 0);
    set_bulky(assignment, false);
    list_remove(&assignment->link);
    table_remove(&assignment->assignments->by_job, &assignment->entry);
    io_close(&assignment->file);
    payload_free(&assignment->input);
    outcome_free(&assignment->task.outcome);
    recipe_release(assignment->task.recipe);
    free(assignment);
}

static void give_up(struct assignment *assignment)
{
    struct assignments *assignments = assignment->assignments;
    assignment->unwanted = true;
    if (assignment->phase == PHASE_SOLVING && !pool_abort(assignments->pool, &assignment->task))
        return;
    bool weighed = assignment->load > 0;
    destroy(assignment);
    if (weighed)
        assignments->events->lightened(assignments->owner);
}

static void hold(const struct assignment *assignment)
{
    tell(assignment, (struct letter){.type = LETTER_HOLD, .spoken = assignment->spoken});
}

static void decline(struct assignment *assignment)
{
    tell(assignment, (struct letter){.type = LETTER_DECLINE, .needs = &assignment->needs});
}

static void report(struct assignment *assignment)
{
    const struct outcome *outcome = &assignment->task.outcome;
    struct letter letter = {.type = LETTER_RESULT, .nanoseconds = outcome->nanoseconds};
    struct failure failure;
    if (outcome->verdict == VERDICT_SOLVED) {
        letter.piece = letter_cut(outcome->size, assignment->offset,
                                  broker_room(assignment->assignments->broker));
        letter.piece.data = outcome->result + assignment->offset;
        if (letter.piece.size < outcome->size && !assignment->invited)
            letter.piece.size = 0;
    } else {
        failure = (struct failure){outcome->verdict, *outcome->diagnostic};
        letter.type = LETTER_FAILURE;
        letter.failure = &failure;
    }
    tell(assignment, letter);
}

/* Sends the letter that the assignment is at. To repeat it does no harm. */
static void speak(struct assignment *assignment)
{
    assignment->spoken++;
    if (assignment->phase == PHASE_FETCHING)
        tell(assignment,
             (struct letter){.type = LETTER_FETCH,
                             .piece = {assignment->input.size, assignment->offset, NULL, 0}});
    else if (assignment->phase == PHASE_REPORTING)
        report(assignment);
}

static void enter(struct assignment *assignment, enum phase phase)
{
    assignment->phase = phase;
    assignment->offset = 0;
    speak(assignment);
}

static void on_done(struct task *task)
{
    struct assignment *assignment = CONTAINER_OF(task, struct assignment, task);
    struct assignments *assignments = assignment->assignments;
    const struct outcome *outcome = &task->outcome;
    assignments->events->ran(assignments->owner, task->recipe, outcome);
    io_close(&assignment->file);
    payload_free(&assignment->input);
    if (assignment->unwanted) {
        destroy(assignment);
    } else if (fit_outgrown(outcome->verdict, &task->recipe->limits, &assignment->granted,
                            &assignment->needs)) {
        log_notice("a job of %s goes back, since it exceeds this machine's limits: %s",
                   task->recipe->solver, outcome->diagnostic->message);
        decline(assignment);
        destroy(assignment);
    } else {
        /* A large result keeps its worker from new jobs, which bounds the memory in results. */
        set_bulky(assignment, outcome->size > PAYLOAD_SMALL);
        set_load(assignment, assignment->bulky ? ASSIGNMENT_WHOLE : 0);
        enter(assignment, PHASE_REPORTING);
    }
    assignments->events->lightened(assignments->owner);
}

static void solve(struct assignment *assignment)
{
    enter(assignment, PHASE_SOLVING);
    pool_submit(assignment->assignments->pool, &assignment->task);
}

static void fail_input(struct assignment *assignment, int error)
{
    diagnostic_set(outcome_fail(&assignment->task.outcome, VERDICT_POSTPONED),
                   "cannot hold the input: %s", strerror(-error));
    on_done(&assignment->task);
}

/* The worker gets the descriptor, and must not be able to change what a second try would read. */
static int seal_input(struct assignment *assignment)
{
    SCOPED_FD file = io_take(&assignment->file);
    if (fcntl(file, F_ADD_SEALS, F_SEAL_WRITE | F_SEAL_GROW | F_SEAL_SHRINK | F_SEAL_SEAL) != 0)
        return -errno;
    return payload_load(&assignment->input, file, assignment->offset);
}

static void take_input(struct assignment *assignment, const struct piece *piece)
{
    if (piece->total != assignment->input.size || piece->offset != assignment->offset)
        return;
    int error = io_write(assignment->file, piece->data, piece->size);
    assignment->offset += piece->size;
    bool whole = assignment->offset == piece->total;
    if (!error && whole)
        error = seal_input(assignment);
    if (error)
        fail_input(assignment, error);
    else if (whole)
        solve(assignment);
    else
        speak(assignment);
}

static void take_more(struct assignment *assignment, uint64_t offset)
{
    if (offset >= assignment->task.outcome.size ||
        (assignment->invited && offset <= assignment->offset))
        return;
    assignment->invited = true;
    assignment->offset = offset;
    speak(assignment);
}

static void start(struct assignment *assignment, const struct piece *input)
{
    struct payload *payload = &assignment->input;
    payload->size = input->total;
    if (input->size == input->total && input->size <= PAYLOAD_SMALL) {
        payload->data = memcpy(memory_resize(NULL, 1, input->size + 1), input->data, input->size);
        payload->held = input->size;
        solve(assignment);
        return;
    }
    set_load(assignment, ASSIGNMENT_WHOLE);
    assignment->file = memfd_create("spoold-input", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    if (assignment->file < 0)
        fail_input(assignment, -errno);
    else
        enter(assignment, PHASE_FETCHING);
}

static struct assignment *find(const struct assignments *assignments, uint64_t job)
{
    struct table_node *entry = table_find(&assignments->by_job, letter_key(job).text);
    return entry ? CONTAINER_OF(entry, struct assignment, entry) : NULL;
}

void assignments_accept(struct assignments *assignments, const struct letter *letter,
                        struct recipe *recipe, size_t helping)
{
    if (find(assignments, letter->job))
        return;
    struct assignment *assignment = memory_zeroed(sizeof *assignment);
    *assignment = (struct assignment){
        .key = letter_key(letter->job),
        .assignments = assignments,
        .daemon = letter->sender,
        .job = letter->job,
        .granted = letter->ticket->wanted.limits,
        .needs = letter->ticket->needs,
        .file = -1,
        .input = PAYLOAD_NONE,
        .task = {.recipe = recipe_hold(recipe), .input = &assignment->input, .done = on_done},
    };
    list_append(assignments->all.next, &assignment->link);
    table_add(&assignments->by_job, &assignment->entry, assignment->key.text);
    set_load(assignment, ASSIGNMENT_WHOLE / helping);
    hold(assignment);
    start(assignment, &letter->piece);
}

void assignments_receive(struct assignments *assignments, const struct letter *letter)
{
    struct assignment *assignment = find(assignments, letter->job);
    if (!assignment || assignment->daemon != letter->sender)
        return;
    assignment->confirmed = true;
    assignment->silence = 0;
    if (letter->type == LETTER_DROP)
        give_up(assignment);
    else if (letter->type == LETTER_KEEP && letter->spoken == assignment->spoken)
        speak(assignment);
    else if (letter->type == LETTER_INPUT && assignment->phase == PHASE_FETCHING)
        take_input(assignment, &letter->piece);
    else if (letter->type == LETTER_MORE && assignment->phase == PHASE_REPORTING)
        take_more(assignment, letter->piece.offset);
}

/* A daemon that knows of the assignment may only be reconnecting, and has its lease. One that does
 * not is dead, or will send the job again. */
void assignments_bounce(struct assignments *assignments, uint64_t job)
{
    struct assignment *assignment = find(assignments, job);
    if (assignment && !assignment->confirmed)
        give_up(assignment);
}

/* A job that was taken for quick is still here a whole beat later. Either it is the slow one, or it
 * waits behind that, and another machine may be free. */
static void review(struct assignment *assignment)
{
    struct assignments *assignments = assignment->assignments;
    if (pool_withdraw(assignments->pool, &assignment->task)) {
        decline(assignment);
        destroy(assignment);
    } else {
        set_load(assignment, ASSIGNMENT_WHOLE);
    }
}

void assignments_beat(struct assignments *assignments, unsigned lease)
{
    unsigned patience = broker_trouble(assignments->broker) ? BROKER_OUTAGE_LEASES * lease : lease;
    list_each (link, &assignments->all) {
        struct assignment *assignment = CONTAINER_OF(link, struct assignment, link);
        if (assignment->unwanted || ++assignment->silence > patience) {
            decline(assignment); /* A daemon that was only held up need not wait out its lease. */
            give_up(assignment);
            continue;
        }
        hold(assignment);
        if (assignment->phase == PHASE_SOLVING && ++assignment->solving > 1)
            review(assignment);
    }
}

void assignments_resume(struct assignments *assignments)
{
    list_each (link, &assignments->all) {
        struct assignment *assignment = CONTAINER_OF(link, struct assignment, link);
        assignment->silence = 0;
        speak(assignment);
    }
}

size_t assignments_load(const struct assignments *assignments)
{
    return assignments->load;
}

struct assignments *assignments_open(struct broker *broker, struct pool *pool,
                                     const struct assignments_events *events, void *owner)
{
    struct assignments *assignments = memory_zeroed(sizeof *assignments);
    *assignments =
        (struct assignments){.broker = broker, .pool = pool, .events = events, .owner = owner};
    list_init(&assignments->all);
    return assignments;
}

void assignments_close(struct assignments *assignments)
{
    list_each (link, &assignments->all) {
        struct assignment *assignment = CONTAINER_OF(link, struct assignment, link);
        decline(assignment);
        destroy(assignment);
    }
    table_free(&assignments->by_job);
    free(assignments);
}
