#include "pool/local.h"

#include "pool/worker.h"

#include <stdlib.h>

#define IDLE_TIMEOUT 30000 /* ms */
#define SPARE_WORKERS 16   /* Idle ones kept beyond the capacity, so that turns cost no starts. */

/* A worker's first task decides it. */
enum role { ROLE_NONE, ROLE_SOLVES, ROLE_INSPECTS };

struct slot {
    struct list link;
    struct local *local;
    struct worker *worker;
    enum role role;
    bool busy;
    uint64_t idle_since;
};

struct local {
    struct executor executor;
    uv_timer_t idle_timer;
    const char *program;
    struct list busy, idle; /* Slots; the one idle for longest is first. */
    size_t idle_count;
    struct worker_stats stats;
};

static struct slot *slot_at(struct list *link)
{
    return CONTAINER_OF(link, struct slot, link);
}

static void remove_slot(struct slot *slot)
{
    slot->local->stats.busy -= slot->busy && slot->role == ROLE_SOLVES;
    slot->local->idle_count -= !slot->busy;
    list_remove(&slot->link);
}

static void add_slot(struct slot *slot, bool busy)
{
    struct local *local = slot->local;
    slot->busy = busy;
    slot->idle_since = uv_now(local->idle_timer.loop);
    local->stats.busy += busy && slot->role == ROLE_SOLVES;
    local->idle_count += !busy;
    list_append(busy ? &local->busy : &local->idle, &slot->link);
}

static void stop_slot(struct slot *slot)
{
    worker_stop(slot->worker);
    remove_slot(slot);
    free(slot);
}

static void stop_idle(struct local *local, uint64_t idle_for)
{
    list_each (link, &local->idle)
        if (uv_now(local->idle_timer.loop) - slot_at(link)->idle_since >= idle_for)
            stop_slot(slot_at(link));
}

static void on_idle_timer(uv_timer_t *timer)
{
    struct local *local = CONTAINER_OF(timer, struct local, idle_timer);
    stop_idle(local, IDLE_TIMEOUT);
    if (list_empty(&local->idle) && list_empty(&local->busy))
        uv_timer_stop(timer);
}

/* When the machine fails a task, it may be short of the processes, descriptors or memory that idle
 * workers hold. They give way, so the next try finds room. */
static void finish(struct local *local, struct task *task)
{
    if (task->outcome.verdict == VERDICT_POSTPONED && !task->outcome.unusable)
        stop_idle(local, 0);
    task->done(task);
}

static void on_finished(void *owner, struct task *task)
{
    finish(((struct slot *)owner)->local, task);
}

static void on_returned(void *owner, struct list *tasks)
{
    struct executor *executor = &((struct slot *)owner)->local->executor;
    executor->returned(executor->owner, tasks);
}

static void on_idle(void *owner)
{
    remove_slot(owner);
    add_slot(owner, false);
}

static void on_ended(void *owner, bool lost, const char *cause)
{
    (void)cause; /* The tasks that waited for it have been told. */
    struct slot *slot = owner;
    slot->local->stats.lost += lost && slot->role == ROLE_SOLVES;
    remove_slot(slot);
    free(slot);
}

static const struct worker_events events = {
    .finished = on_finished, .returned = on_returned, .idle = on_idle, .ended = on_ended};

static enum role role_for(const struct task *task)
{
    return task_inspects(task) ? ROLE_INSPECTS : ROLE_SOLVES;
}

static struct slot *start_slot(struct local *local, const struct task *task,
                               struct problem *problem)
{
    if (local->idle_count >= local->executor.capacity + SPARE_WORKERS)
        stop_slot(slot_at(local->idle.next));
    struct slot *slot = memory_zeroed(sizeof *slot);
    *slot = (struct slot){.local = local, .role = role_for(task)};
    slot->worker =
        worker_start(local->idle_timer.loop, local->program, task->config, &events, slot, problem);
    if (!slot->worker) {
        free(slot);
        return NULL;
    }
    local->stats.started += slot->role == ROLE_SOLVES;
    if (uv_timer_get_due_in(&local->idle_timer) == 0)
        uv_timer_start(&local->idle_timer, on_idle_timer, IDLE_TIMEOUT / 6, IDLE_TIMEOUT / 6);
    return slot;
}

void local_adopt(struct local *local, struct worker *worker)
{
    struct slot *slot = memory_zeroed(sizeof *slot);
    *slot = (struct slot){.local = local, .worker = worker, .role = ROLE_NONE};
    worker_set_owner(worker, &events, slot);
    add_slot(slot, false);
}

/* The one that worked last, so that the others can age and be stopped. */
static struct slot *take_idle(struct local *local, const struct task *task)
{
    for (struct list *link = local->idle.previous; link != &local->idle; link = link->previous) {
        struct slot *slot = slot_at(link);
        if ((slot->role == ROLE_NONE || slot->role == role_for(task)) &&
            worker_serves(slot->worker, task->config)) {
            remove_slot(slot);
            slot->role = role_for(task);
            return slot;
        }
    }
    return NULL;
}

static bool has_room(struct executor *executor, struct solver_config *config)
{
    (void)config;
    return CONTAINER_OF(executor, struct local, executor)->stats.busy < executor->capacity;
}

/* Gives one worker as many of the first tasks as it will take. */
static size_t start(struct executor *executor, struct task **tasks, size_t count, size_t batch_size)
{
    struct local *local = CONTAINER_OF(executor, struct local, executor);
    struct task *first = tasks[0];
    struct problem problem;
    struct slot *slot = first->suspect ? NULL : take_idle(local, first);
    if (!slot && !(slot = start_slot(local, first, &problem))) {
        diagnostic_set(outcome_fail(&first->outcome, VERDICT_POSTPONED), "%s", problem.text);
        tasks[0] = NULL;
        finish(local, first);
        return 1;
    }
    add_slot(slot, true);

    struct list offered;
    size_t taken = 0;
    list_init(&offered);
    while (taken < count && taken < batch_size && worker_serves(slot->worker, tasks[taken]->config))
        list_append(&offered, &tasks[taken++]->link);
    worker_give(slot->worker, &offered, taken);
    list_each (link, &offered) {
        list_remove(link);
        taken--;
    }
    for (size_t i = 0; i < taken; i++)
        tasks[i] = NULL;
    return taken;
}

static void cancel(struct executor *executor, struct task *task, enum cancel_scope scope)
{
    list_each (link, &CONTAINER_OF(executor, struct local, executor)->busy)
        worker_cancel(slot_at(link)->worker, task, scope == CANCEL_EVEN_IF_STARTED);
}

static void shrink(struct executor *executor)
{
    stop_idle(CONTAINER_OF(executor, struct local, executor), 0);
}

bool local_cancel(struct local *local, const struct task *task)
{
    list_each (link, &local->busy) {
        if (worker_has_only(slot_at(link)->worker, task)) {
            stop_slot(slot_at(link));
            return true;
        }
    }
    return false;
}

void local_configure(struct local *local, size_t workers)
{
    local->executor.capacity = local->stats.limit = workers;
    stop_idle(local, 0);
}

struct worker_stats local_stats(const struct local *local)
{
    return local->stats;
}

struct executor *local_executor(struct local *local)
{
    return &local->executor;
}

struct local *local_open(uv_loop_t *loop, const char *program)
{
    struct local *local = memory_zeroed(sizeof *local);
    *local = (struct local){
        .executor = {.has_room = has_room, .start = start, .cancel = cancel, .shrink = shrink},
        .program = program};
    list_init(&local->busy);
    list_init(&local->idle);
    uv_timer_init(loop, &local->idle_timer);
    return local;
}

void local_stop(struct local *local)
{
    list_splice_front(&local->idle, &local->busy);
    stop_idle(local, 0);
    uv_close((uv_handle_t *)&local->idle_timer, NULL);
}

void local_free(struct local *local)
{
    free(local);
}
