#include "pool/worker.h"

#include "base/memory.h"
#include "pool/blame.h"
#include "pool/process.h"
#include "pool/request.h"
#include "pool/stopwatch.h"

#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>

#define LOADING_TIMEOUT 10000   /* ms */
#define TRANSFER_TIMEOUT 10000  /* ms, at least, to move a large input or result */
#define INSPECTION_TIMEOUT 2000 /* ms for a probe or `complete` */
#define TRIM_DELAY 250          /* ms that a worker is idle before it gives back its free memory */
#define BATCH_TIMEOUT 20        /* ms that the rest of a batch waits behind one task */

/* A larger result ends its batch, so that the pool can pause before more of them pile up. */
#define LARGE_RESULT ((uint64_t)1 << 20)

/* However small `max_output` is, a solver may print this much for debugging. */
#define LEAST_PRINTING ((int64_t)16 << 20)

struct worker {
    uv_timer_t timer;
    struct process *process; /* NULL once stopped. */
    struct solver_config *config;
    char *options; /* Those that it was last sent. */
    const struct worker_events *events;
    void *owner;

    bool ready;
    bool one_job;
    bool retiring; /* It ends with the running task. It may have been sent others, in vain. */
    struct list tasks;
    uint64_t answered; /* Also the serial number of the running task. */
    bool reading;  /* The running task's large input is being read, and the plugin is yet to run. */
    bool in_place; /* That input is mapped, so the outcome counts only if it stays as it was. */
    struct timespec input_changed;

    struct stopwatch stopwatch;       /* For the loading, the reading or the running task. */
    struct process_activity activity; /* At its last reading, if that asked. */
    uint64_t printed;                 /* Before it was started. */
};

static void on_closed(uv_handle_t *handle)
{
    struct worker *worker = handle->data;
    solver_config_release(worker->config);
    free(worker->options);
    free(worker);
}

void worker_stop(struct worker *worker)
{
    process_kill(worker->process);
    worker->process = NULL;
    uv_close((uv_handle_t *)&worker->timer, on_closed);
}

static void return_tasks(struct worker *worker)
{
    if (!list_empty(&worker->tasks))
        worker->events->returned(worker->owner, &worker->tasks);
}

static void retire(struct worker *worker, bool lost, const char *cause)
{
    worker_stop(worker);
    return_tasks(worker);
    worker->events->ended(worker->owner, lost, cause);
}

static struct task *running(const struct worker *worker)
{
    return list_first(&worker->tasks, struct task, link);
}

/* In ms, for what it is doing now. The solver's time is not spent on moving its input or result.
 */
static uint64_t time_limit(const struct worker *worker)
{
    if (!worker->ready)
        return LOADING_TIMEOUT;
    const struct task *task = running(worker);
    uint64_t own =
        task_inspects(task) ? INSPECTION_TIMEOUT : (uint64_t)task->config->limits.timeout;
    uint64_t transfer = MAX(own, TRANSFER_TIMEOUT);
    if (worker->reading)
        return transfer;
    return process_amid_result(worker->process) ? own + transfer : own;
}

static void finish_running(struct worker *worker)
{
    struct task *task = running(worker);
    list_remove(&task->link);
    task->outcome.nanoseconds =
        worker->ready ? stopwatch_read(&worker->stopwatch, uv_hrtime(), STOPWATCH_ALL) : 0;
    worker->events->finished(worker->owner, task);
}

/* A plugin that will not load is no fault of the jobs that wait for it. */
static void fail_loading(struct worker *worker, const char *cause, bool unusable, bool lost)
{
    while (!list_empty(&worker->tasks)) {
        struct outcome *outcome = &running(worker)->outcome;
        diagnostic_set(outcome_fail(outcome, VERDICT_POSTPONED), "cannot %s %s: %s",
                       worker->config->code->program ? "run" : "load", worker->config->code->path,
                       cause);
        outcome->unusable = unusable;
        finish_running(worker);
    }
    retire(worker, lost, cause);
}

static bool may_read_in_place(struct worker *worker, const struct task *task)
{
    struct stat status;
    if (!request_has_file(task) || !task->input->is_local || task->suspect || task->disturbed ||
        worker->config->code->program || fstat(task->input->fd, &status) != 0)
        return false;
    worker->input_changed = status.st_ctim;
    return (uint64_t)status.st_size == task->input->size;
}

static bool input_has_changed(const struct worker *worker)
{
    struct stat status;
    if (!worker->in_place)
        return false;
    const struct payload *input = running(worker)->input;
    return fstat(input->fd, &status) != 0 || (uint64_t)status.st_size != input->size ||
           status.st_ctim.tv_sec != worker->input_changed.tv_sec ||
           status.st_ctim.tv_nsec != worker->input_changed.tv_nsec;
}

/* Ends the worker, and gives `failure` to the running task. An earlier job may have leaked or
 * corrupted memory, a mapped input may have changed or become unreadable, and a signal from outside
 * is nobody's fault: after those the task is first tried in a new worker. */
static void fail(struct worker *worker, struct outcome *failure, bool killed)
{
    bool shortage = failure->verdict == VERDICT_POSTPONED;
    bool used = worker->answered > 0 && !worker->config->code->program;
    bool retry = killed || (used && failure->verdict != VERDICT_TIMED_OUT && !shortage) ||
                 (worker->in_place && failure->verdict == VERDICT_CRASHED) ||
                 input_has_changed(worker);
    if (!worker->ready) {
        fail_loading(worker, failure->diagnostic->message, !killed && !shortage, !shortage);
        outcome_free(failure);
        return;
    }
    if (list_empty(&worker->tasks)) {
        outcome_free(failure);
    } else if (retry && !running(worker)->suspect) {
        running(worker)->suspect = true;
        outcome_free(failure);
    } else {
        running(worker)->outcome = *failure;
        finish_running(worker);
    }
    retire(worker, true, NULL);
}

static void fail_for_memory(struct worker *worker)
{
    struct outcome failure = {0};
    blame_limit(&failure, VERDICT_NO_MEMORY, &worker->config->limits);
    fail(worker, &failure, false);
}

static void time_out(struct worker *worker)
{
    struct outcome failure = {0};
    if (!worker->ready)
        diagnostic_set(outcome_fail(&failure, VERDICT_TIMED_OUT), "timed out while loading");
    else if (worker->reading)
        diagnostic_set(outcome_fail(&failure, VERDICT_POSTPONED), "timed out reading the input");
    else if (task_inspects(running(worker)))
        blame_inspection_time(&failure, INSPECTION_TIMEOUT);
    else
        blame_limit(&failure, VERDICT_TIMED_OUT, &running(worker)->config->limits);
    fail(worker, &failure, worker->ready && !worker->reading && worker->activity.stopped);
}

static void fail_for_garbage(struct worker *worker)
{
    struct outcome failure = {0};
    blame_garbage(&failure);
    fail(worker, &failure, false);
}

static void on_timer(uv_timer_t *timer);

/* Whether any task waits behind the running one. */
static bool has_waiting(const struct worker *worker)
{
    return worker->tasks.next != worker->tasks.previous;
}

bool worker_has_only(const struct worker *worker, const struct task *task)
{
    return worker->tasks.next == &task->link && !has_waiting(worker);
}

static void set_timer(struct worker *worker)
{
    uint64_t limit = time_limit(worker);
    if (worker->ready && has_waiting(worker))
        limit = MIN(limit, BATCH_TIMEOUT);
    uv_update_time(worker->timer.loop);
    uv_timer_start(&worker->timer, on_timer,
                   stopwatch_plan(&worker->stopwatch, limit * MILLISECOND) / MILLISECOND, 0);
}

static void start_clock(struct worker *worker)
{
    stopwatch_start(&worker->stopwatch, uv_hrtime());
    worker->activity = (struct process_activity){0};
    worker->printed = process_printed(worker->process);
    set_timer(worker);
}

/* The limits that no setting can raise count only the processor time that a busy worker has got,
 * since on a crowded machine that may be very little. */
static uint64_t read_clock(struct worker *worker)
{
    struct process_activity before = worker->activity;
    if (!worker->ready || worker->reading || task_inspects(running(worker)))
        worker->activity = process_activity(worker->process);
    uint64_t most = worker->activity.runnable && before.processor_time > 0
                        ? worker->activity.processor_time - before.processor_time
                        : STOPWATCH_ALL;
    return stopwatch_read(&worker->stopwatch, uv_hrtime(), most) / MILLISECOND;
}

static void return_waiting(struct worker *worker)
{
    struct task *first = running(worker);
    list_remove(&first->link);
    return_tasks(worker);
    list_append(&worker->tasks, &first->link);
    worker->retiring = true;
}

void worker_cancel(struct worker *worker, const struct task *task, bool even_running)
{
    bool has_it = false;
    list_each (link, &worker->tasks)
        has_it |= link == &task->link;
    if (!has_it)
        return;
    if (worker->ready && task != running(worker))
        return_waiting(worker);
    else if (!worker->ready || even_running)
        retire(worker, false, NULL);
}

static void on_timer(uv_timer_t *timer)
{
    struct worker *worker = timer->data;
    /* If it was the daemon that was held up, the answer may be waiting. */
    uint64_t read_at = worker->stopwatch.read_at;
    process_receive(worker->process);
    if (!worker->process || worker->stopwatch.read_at != read_at ||
        (worker->ready && list_empty(&worker->tasks)))
        return;

    /* The running task is a slow one, and the rest of its batch should not wait for it. */
    if (worker->ready && has_waiting(worker))
        return_waiting(worker);
    int64_t most_printed = MAX(worker->config->limits.max_output, LEAST_PRINTING);
    if (process_printed(worker->process) - worker->printed > (uint64_t)most_printed) {
        struct outcome failure = {0};
        blame_printing(&failure, most_printed);
        fail(worker, &failure, false);
    } else if (read_clock(worker) >= time_limit(worker)) {
        time_out(worker);
    } else {
        set_timer(worker);
    }
}

static void on_idle_timer(uv_timer_t *timer)
{
    const struct worker *worker = timer->data;
    SCOPED_BUFFER(message);
    message_put_header(&message, (struct message_header){.type = MESSAGE_TRIM});
    process_send(worker->process, &message, -1);
}

static void put_options(struct buffer *to, struct worker *worker, const char *options)
{
    if (strcmp(worker->options, options) == 0)
        return;
    free(worker->options);
    worker->options = memory_string(options);
    request_put_text(to, MESSAGE_OPTIONS, options);
}

static void send_tasks(struct worker *worker)
{
    SCOPED_BUFFER(requests);
    uint64_t serial = worker->answered;
    const struct task *first = running(worker);
    worker->in_place = may_read_in_place(worker, first);
    list_each (link, &worker->tasks) {
        const struct task *task = CONTAINER_OF(link, struct task, link);
        if (worker->config->code->program)
            request_put_text(&requests, MESSAGE_NAME, task->name ? task->name : "");
        else if (task->kind == TASK_SOLVE)
            put_options(&requests, worker, task->config->options);
        request_put_task(&requests, task, serial++, worker->in_place);
    }
    worker->reading = request_has_file(first);
    process_send(worker->process, &requests, worker->reading ? first->input->fd : -1);
    start_clock(worker);
}

bool worker_serves(const struct worker *worker, const struct solver_config *config)
{
    return worker->config->code == config->code &&
           limits_share_worker(&worker->config->limits, &config->limits);
}

static uint64_t jobs_left(const struct worker *worker)
{
    return (worker->one_job ? 1 : (uint64_t)worker->config->limits.jobs_per_worker) -
           worker->answered;
}

void worker_give(struct worker *worker, struct list *tasks, size_t most)
{
    if (worker->config->code->echo)
        process_echo(worker->process);
    uint64_t left = jobs_left(worker);
    size_t bytes = 0;
    for (size_t count = 0; count < most && count < left && !list_empty(tasks); count++) {
        struct task *task = list_first(tasks, struct task, link);
        bool alone = request_has_file(task) || task->suspect;
        if (count > 0 && (alone || bytes > PAYLOAD_SMALL))
            break;
        list_move_to_end(&worker->tasks, &task->link);
        bytes += task->kind == TASK_GENERATE ? 0 : task->input->held;
        if (alone)
            break;
    }
    if (worker->ready)
        send_tasks(worker);
}

static void take_greeting(struct worker *worker, const struct greeting *greeting)
{
    const struct solver_config *config = worker->config;
    if (config->solver[0] && !config->code->program &&
        (strcmp(config->solver, greeting->manifest.name) != 0 ||
         strcmp(config->version, greeting->manifest.version) != 0)) {
        fail_loading(worker, "it is now another solver or version; reload the daemon", true, true);
        return;
    }
    worker->ready = true;
    worker->one_job = greeting->one_job;
    if (worker->one_job && has_waiting(worker))
        return_waiting(worker);
    uv_timer_stop(&worker->timer);
    if (!list_empty(&worker->tasks))
        send_tasks(worker);
    if (worker->events->greeted)
        worker->events->greeted(worker->owner, greeting);
}

static void advance(struct worker *worker)
{
    if (input_has_changed(worker)) {
        outcome_free(&running(worker)->outcome);
        running(worker)->disturbed = true;
        retire(worker, false, NULL);
        return;
    }
    worker->in_place = false;
    if (running(worker)->outcome.size > LARGE_RESULT && has_waiting(worker))
        worker->retiring = true;
    finish_running(worker);
    worker->answered++;
    if (worker->retiring || jobs_left(worker) == 0) {
        retire(worker, false, NULL);
    } else if (!list_empty(&worker->tasks)) {
        start_clock(worker);
    } else {
        uv_timer_start(&worker->timer, on_idle_timer, TRIM_DELAY, 0);
        worker->events->idle(worker->owner);
    }
}

static void take_failure(struct worker *worker, const struct reply *reply)
{
    struct outcome *outcome = &running(worker)->outcome;
    if (task_inspects(running(worker)) && reply->verdict != VERDICT_POSTPONED) {
        fail_for_garbage(worker);
        return;
    }
    switch (reply->verdict) {
    case VERDICT_NO_MEMORY:
        fail_for_memory(worker);
        return;
    case VERDICT_OUTPUT_TOO_LARGE:
        blame_limit(outcome, reply->verdict, &worker->config->limits);
        worker->retiring = true; /* It exits, since the plugin might print for ever. */
        break;
    case VERDICT_POSTPONED:
        /* Once the plugin runs this could be its word, and the job would come back for ever. */
        if (!worker->reading) {
            fail_for_garbage(worker);
            return;
        }
        __attribute__((fallthrough));
    case VERDICT_BAD_INPUT:
    case VERDICT_CRASHED:
        *outcome_fail(outcome, reply->verdict) = reply->diagnostic;
        break;
    default:
        fail_for_garbage(worker);
        return;
    }
    advance(worker);
}

static void take_file(struct worker *worker, size_t size)
{
    struct outcome *outcome = &running(worker)->outcome;
    int file = process_take_file(worker->process);
    if (file < 0)
        diagnostic_set(outcome_fail(outcome, VERDICT_POSTPONED), "no descriptor for the result");
    else
        *outcome = (struct outcome){.size = size, .in_file = true, .file = file};
    advance(worker);
}

static void on_reply(void *owner, struct reply *reply)
{
    struct worker *worker = owner;
    enum message_type type = reply->header.type;
    bool answers =
        worker->ready && !list_empty(&worker->tasks) && reply->header.serial == worker->answered;
    if (type == MESSAGE_RESULT && answers && !task_inspects(running(worker))) {
        running(worker)->outcome =
            (struct outcome){.result = reply->result, .size = (size_t)reply->header.size};
        advance(worker);
    } else if (type == MESSAGE_RESULT_FILE && answers && worker->config->code->program) {
        take_file(worker, (size_t)reply->number);
    } else if (type == MESSAGE_SCORE && answers && task_inspects(running(worker))) {
        running(worker)->outcome = (struct outcome){.score = (int)reply->number};
        advance(worker);
    } else if (type == MESSAGE_FAILURE && answers) {
        take_failure(worker, reply);
    } else if (type == MESSAGE_STARTED && answers && worker->reading) {
        worker->reading = false;
        start_clock(worker);
    } else if (type == MESSAGE_READY && !worker->ready) {
        take_greeting(worker, &reply->greeting);
    } else if (type == MESSAGE_UNUSABLE && !worker->ready) {
        fail_loading(worker, reply->diagnostic.message, true, true);
    } else {
        if (type == MESSAGE_RESULT)
            free(reply->result);
        fail_for_garbage(worker);
    }
}

static void on_break(void *owner, enum replies_status status)
{
    if (status == REPLIES_GARBLED) {
        fail_for_garbage(owner);
        return;
    }
    struct outcome failure = {0};
    diagnostic_set(outcome_fail(&failure, VERDICT_POSTPONED), "no memory to receive the result");
    fail(owner, &failure, false);
}

static void on_death(void *owner, const struct death *death)
{
    struct worker *worker = owner;
    struct outcome failure = {0};
    blame_death(&failure, death, &worker->config->limits);
    /* A worker that cannot confine a job is no fault of the job's. */
    if (failure.verdict == VERDICT_REFUSED && worker->ready)
        failure.verdict = VERDICT_POSTPONED;
    fail(worker, &failure, death->signal == SIGKILL);
}

void worker_set_owner(struct worker *worker, const struct worker_events *events, void *owner)
{
    worker->events = events;
    worker->owner = owner;
}

struct worker *worker_start(uv_loop_t *loop, const char *program, struct solver_config *config,
                            const struct worker_events *events, void *owner,
                            struct problem *problem)
{
    static const struct process_events process_events = {on_reply, on_break, on_death};
    struct worker *worker = memory_zeroed(sizeof *worker);
    int error = process_start(loop, program, config->code->fd, (uint64_t)config->limits.max_output,
                              &process_events, worker, &worker->process);
    if (error) {
        problem_set(problem, "cannot start %s: %s", program, strerror(-error));
        free(worker);
        return NULL;
    }
    worker->config = solver_config_hold(config);
    worker->options = memory_string("");
    worker_set_owner(worker, events, owner);
    list_init(&worker->tasks);
    uv_timer_init(loop, &worker->timer);
    worker->timer.data = worker;
    start_clock(worker);
    SCOPED_BUFFER(setup);
    request_put_setup(&setup, config);
    process_send(worker->process, &setup, -1);
    return worker;
}
