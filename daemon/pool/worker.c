#include "pool/worker.h"

#include "pool/blame.h"
#include "pool/process.h"

#include <string.h>
#include <unistd.h>

#define LOADING_TIMEOUT 10000 /* ms */
#define BATCH_TIMEOUT 20      /* ms that the rest of a batch waits behind one task */

/* A larger result ends its batch, so that the pool can pause before more of them pile up. */
#define BULKY_RESULT ((uint64_t)1 << 20)

struct worker {
    uv_timer_t timer;
    struct process *process; /* NULL once stopped. */
    struct solver_config *config;
    const struct worker_events *events;
    void *owner;

    bool ready;
    bool spent; /* It was sent tasks that have been taken back, so it cannot be used again. */
    struct list tasks;
    uint64_t answered;   /* Also the serial number of the running task. */
    uint64_t started_at; /* Of the running task, in ns. */
    bool copying;  /* The running task's large input is being read, and the plugin is yet to run. */
    bool extended; /* The running task is past its time, but its result is arriving. */
};

static void on_closed(uv_handle_t *handle)
{
    struct worker *worker = handle->data;
    solver_config_release(worker->config);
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

static void finish_running(struct worker *worker)
{
    struct task *task = running(worker);
    list_remove(&task->link);
    task->outcome.nanoseconds = worker->ready ? uv_hrtime() - worker->started_at : 0;
    worker->events->finished(worker->owner, task);
}

/* A plugin that will not load is no fault of the jobs that wait for it. */
static void fail_loading(struct worker *worker, const char *cause, bool unusable)
{
    while (!list_empty(&worker->tasks)) {
        struct outcome *outcome = &running(worker)->outcome;
        diagnostic_set(outcome_fail(outcome, VERDICT_POSTPONED), "cannot load %s: %s",
                       worker->config->path, cause);
        outcome->unusable = unusable;
        finish_running(worker);
    }
    retire(worker, true, cause);
}

/* Ends the worker, and gives `failure` to the running task. An earlier job may have leaked or
 * corrupted memory, and a kill from outside is nobody's fault: after those the task is first tried
 * in a new worker. */
static void fail(struct worker *worker, struct outcome *failure, bool killed)
{
    bool doubtful = (worker->answered > 0 || killed) && failure->verdict != VERDICT_TIMED_OUT &&
                    failure->verdict != VERDICT_POSTPONED;
    if (!worker->ready) {
        fail_loading(worker, failure->diagnostic->message, !killed);
        outcome_free(failure);
        return;
    }
    if (list_empty(&worker->tasks)) {
        outcome_free(failure);
    } else if (doubtful && !running(worker)->suspect) {
        running(worker)->suspect = true;
        outcome_free(failure);
    } else {
        running(worker)->outcome = *failure;
        finish_running(worker);
    }
    retire(worker, true, NULL);
}

static void fail_at_limit(struct worker *worker, enum verdict verdict)
{
    struct outcome failure = {0};
    blame_limit(&failure, verdict, &worker->config->limits);
    fail(worker, &failure, false);
}

static void fail_with(struct worker *worker, void (*blame)(struct outcome *))
{
    struct outcome failure = {0};
    blame(&failure);
    fail(worker, &failure, false);
}

static void on_timer(uv_timer_t *timer);

static bool has_company(const struct worker *worker)
{
    return worker->tasks.next->next != &worker->tasks;
}

bool worker_has_only(const struct worker *worker, const struct task *task)
{
    return worker->tasks.next == &task->link && !has_company(worker);
}

static void start_clock(struct worker *worker)
{
    uint64_t timeout = (uint64_t)worker->config->limits.timeout;
    worker->started_at = uv_hrtime();
    worker->extended = false;
    uv_update_time(worker->timer.loop);
    uv_timer_start(&worker->timer, on_timer,
                   has_company(worker) && BATCH_TIMEOUT < timeout ? BATCH_TIMEOUT : timeout, 0);
}

/* The running task is a slow one, and the rest of its batch should not wait for it. */
static void return_company(struct worker *worker)
{
    struct task *slow = running(worker);
    list_remove(&slow->link);
    return_tasks(worker);
    list_append(&worker->tasks, &slow->link);
    worker->spent = true;
}

static void on_timer(uv_timer_t *timer)
{
    struct worker *worker = timer->data;
    /* If it was the daemon that was held up, the answer may be waiting. */
    uint64_t started_at = worker->started_at;
    bool talking = process_receive(worker->process);
    if (!worker->process || worker->started_at != started_at ||
        (worker->ready && list_empty(&worker->tasks)))
        return;
    if (!worker->ready) {
        fail_loading(worker, "timed out while loading", true);
        return;
    }

    if (has_company(worker))
        return_company(worker);
    uint64_t timeout = (uint64_t)worker->config->limits.timeout;
    uint64_t elapsed = (uv_hrtime() - worker->started_at) / 1000000;
    if (elapsed < timeout) {
        uv_timer_start(timer, on_timer, timeout - elapsed, 0);
    } else if (talking && !worker->extended) {
        worker->extended = true;
        uv_timer_start(timer, on_timer, timeout, 0);
    } else {
        fail_at_limit(worker, VERDICT_TIMED_OUT);
    }
}

static bool is_large(const struct task *task)
{
    return task->kind == TASK_SOLVE && task->input->fd >= 0;
}

static void put_request(struct buffer *to, const struct task *task, uint64_t serial)
{
    const struct payload *input = task->input;
    if (task->kind == TASK_PROBE) {
        message_put(to, MESSAGE_PROBE, serial, input->data,
                    input->held < SPOOLD_PROBE_SIZE ? input->held : SPOOLD_PROBE_SIZE);
    } else if (is_large(task)) {
        message_put_header(to,
                           (struct message_header){MESSAGE_SOLVE_FILE, serial, FIELD_NUMBER_SIZE});
        field_put_number(to, input->size);
    } else {
        message_put(to, MESSAGE_SOLVE, serial, input->data, input->held);
    }
}

static void send_tasks(struct worker *worker)
{
    SCOPED_BUFFER(requests);
    uint64_t serial = worker->answered;
    list_each (link, &worker->tasks)
        put_request(&requests, CONTAINER_OF(link, struct task, link), serial++);
    const struct task *first = running(worker);
    worker->copying = is_large(first);
    process_send(worker->process, &requests, worker->copying ? first->input->fd : -1);
    start_clock(worker);
}

void worker_give(struct worker *worker, struct list *tasks, size_t most)
{
    uint64_t left = (uint64_t)worker->config->limits.jobs_per_worker - worker->answered;
    size_t bytes = 0;
    for (size_t count = 0; count < most && count < left && !list_empty(tasks); count++) {
        struct task *task = list_first(tasks, struct task, link);
        bool alone = is_large(task) || task->suspect;
        if (count > 0 && (alone || bytes > PAYLOAD_SMALL))
            break;
        list_move_to_end(&worker->tasks, &task->link);
        bytes += task->input->held;
        if (alone)
            break;
    }
    if (worker->ready)
        send_tasks(worker);
}

static void take_greeting(struct worker *worker, const struct greeting *greeting)
{
    const struct solver_config *config = worker->config;
    if (config->solver[0] && (strcmp(config->solver, greeting->manifest.name) != 0 ||
                              strcmp(config->version, greeting->manifest.version) != 0)) {
        fail_loading(worker, "it is now another solver or version; reload the daemon", true);
        return;
    }
    worker->ready = true;
    uv_timer_stop(&worker->timer);
    if (!list_empty(&worker->tasks))
        send_tasks(worker);
    worker->events->greeted(worker->owner, greeting);
}

static void advance(struct worker *worker)
{
    finish_running(worker);
    worker->answered++;
    if (worker->spent || worker->answered == (uint64_t)worker->config->limits.jobs_per_worker) {
        retire(worker, false, NULL);
    } else if (!list_empty(&worker->tasks)) {
        start_clock(worker);
    } else {
        uv_timer_stop(&worker->timer);
        worker->events->idle(worker->owner);
    }
}

static void take_failure(struct worker *worker, const struct reply *reply)
{
    struct outcome *outcome = &running(worker)->outcome;
    switch (reply->verdict) {
    case VERDICT_NO_MEMORY:
        fail_at_limit(worker, reply->verdict);
        return;
    case VERDICT_OUTPUT_TOO_LARGE:
        blame_limit(outcome, reply->verdict, &worker->config->limits);
        break;
    case VERDICT_POSTPONED:
        /* Once the plugin runs this could be its word, and the job would come back for ever. */
        if (!worker->copying) {
            fail_with(worker, blame_garbage);
            return;
        }
        __attribute__((fallthrough));
    case VERDICT_BAD_INPUT:
    case VERDICT_CRASHED:
        *outcome_fail(outcome, reply->verdict) = reply->diagnostic;
        break;
    default:
        fail_with(worker, blame_garbage);
        return;
    }
    advance(worker);
}

static bool answers(const struct worker *worker, const struct reply *reply, enum task_kind kind)
{
    return worker->ready && !list_empty(&worker->tasks) && running(worker)->kind == kind &&
           reply->header.serial == worker->answered;
}

static void on_reply(void *owner, struct reply *reply)
{
    struct worker *worker = owner;
    enum message_type type = reply->header.type;
    if (type == MESSAGE_RESULT && answers(worker, reply, TASK_SOLVE)) {
        running(worker)->outcome =
            (struct outcome){.result = reply->result, .size = (size_t)reply->header.size};
        worker->spent |= reply->header.size > BULKY_RESULT && has_company(worker);
        advance(worker);
    } else if (type == MESSAGE_SCORE && answers(worker, reply, TASK_PROBE)) {
        running(worker)->outcome = (struct outcome){.score = (int)reply->number};
        advance(worker);
    } else if (type == MESSAGE_FAILURE && answers(worker, reply, TASK_SOLVE)) {
        take_failure(worker, reply);
    } else if (type == MESSAGE_COPIED && answers(worker, reply, TASK_SOLVE) && worker->copying) {
        worker->copying = false;
        start_clock(worker);
    } else if (type == MESSAGE_READY && !worker->ready) {
        take_greeting(worker, &reply->greeting);
    } else if (type == MESSAGE_UNUSABLE && !worker->ready) {
        fail_loading(worker, reply->diagnostic.message, true);
    } else if (type == MESSAGE_STARVED) {
        fail_at_limit(worker, VERDICT_NO_MEMORY);
    } else if (type == MESSAGE_OVERFLOWED) {
        fail_with(worker, blame_stack);
    } else if (type == MESSAGE_FORBIDDEN) {
        struct outcome failure = {0};
        blame_system_call(&failure, (int)reply->number);
        fail(worker, &failure, false);
    } else {
        if (type == MESSAGE_RESULT)
            free(reply->result);
        fail_with(worker, blame_garbage);
    }
}

static void on_break(void *owner, enum replies_status status)
{
    if (status == REPLIES_GARBLED) {
        fail_with(owner, blame_garbage);
        return;
    }
    struct outcome failure = {0};
    diagnostic_set(outcome_fail(&failure, VERDICT_POSTPONED), "no memory to receive the result");
    fail(owner, &failure, false);
}

static void on_death(void *owner, int64_t status, int signal, const char *last_line)
{
    struct outcome failure = {0};
    blame_death(&failure, status, signal, last_line);
    fail(owner, &failure, signal == SIGKILL);
}

static void send_setup(struct worker *worker)
{
    const struct solver_config *config = worker->config;
    struct setup setup = {
        .memory = (uint64_t)config->limits.memory,
        .max_input = (uint64_t)config->limits.max_input,
        .max_output = (uint64_t)config->limits.max_output,
        .parent = (uint64_t)getpid(),
    };
    snprintf(setup.path, sizeof setup.path, "%s", config->path);
    snprintf(setup.options, sizeof setup.options, "%s", config->options);

    SCOPED_BUFFER(body);
    SCOPED_BUFFER(message);
    message_put_setup(&body, &setup);
    message_put(&message, MESSAGE_SETUP, 0, body.data, body.size);
    process_send(worker->process, &message, -1);
}

struct worker *worker_start(uv_loop_t *loop, const char *program, struct solver_config *config,
                            const struct worker_events *events, void *owner,
                            struct problem *problem)
{
    static const struct process_events process_events = {on_reply, on_break, on_death};
    struct worker *worker = memory_zeroed(sizeof *worker);
    int error = process_start(loop, program, (uint64_t)config->limits.max_output, &process_events,
                              worker, &worker->process);
    if (error) {
        problem_set(problem, "cannot start %s: %s", program, strerror(-error));
        free(worker);
        return NULL;
    }
    worker->config = solver_config_hold(config);
    worker->events = events;
    worker->owner = owner;
    list_init(&worker->tasks);
    uv_timer_init(loop, &worker->timer);
    worker->timer.data = worker;
    uv_update_time(loop);
    uv_timer_start(&worker->timer, on_timer, LOADING_TIMEOUT, 0);
    send_setup(worker);
    return worker;
}
