#include "pool/pool.h"

#include "pool/worker.h"

#define MAX_BATCH 64
#define QUICK_TASK 1000000 /* ns */
#define SPARE_WORKERS 8 /* Idle ones kept beyond the pool's size, so that turns cost no starts. */

/* The tasks that wait for one config. */
struct lane {
    struct list link;
    struct solver_config *config;
    struct list tasks;
    size_t batch;   /* Grows while its tasks are quick. */
    size_t workers; /* How many slots point here. */
};

struct slot {
    struct list link;
    struct pool *pool;
    struct lane *lane;
    struct worker *worker;
    bool busy;
    uint64_t idle_since;
};

struct pool {
    uv_idle_t dispatcher;
    const char *program;
    struct pool_runner *runner;
    struct list lanes;      /* In the order of their turns. */
    struct list busy, idle; /* Slots; the one idle for longest is first. */
    struct pool_stats stats;
};

static void dispatch(uv_idle_t *dispatcher);

/* Waiting for the loop's next turn lets the tasks of this turn share a batch. */
static void dispatch_soon(struct pool *pool)
{
    if (!uv_is_closing((uv_handle_t *)&pool->dispatcher))
        uv_idle_start(&pool->dispatcher, dispatch);
}

static void free_slot(struct slot *slot)
{
    struct pool_stats *stats = &slot->pool->stats;
    --*(slot->busy ? &stats->busy : &stats->idle);
    slot->lane->workers--;
    list_remove(&slot->link);
    free(slot);
}

static void stop_slot(struct slot *slot)
{
    worker_stop(slot->worker);
    free_slot(slot);
}

static void set_busy(struct slot *slot, bool busy)
{
    struct pool *pool = slot->pool;
    --*(busy ? &pool->stats.idle : &pool->stats.busy);
    ++*(busy ? &pool->stats.busy : &pool->stats.idle);
    slot->busy = busy;
    slot->idle_since = uv_now(pool->dispatcher.loop);
    list_move_to_end(busy ? &pool->busy : &pool->idle, &slot->link);
}

static void on_greeted(void *owner, const struct greeting *greeting)
{
    (void)owner, (void)greeting;
}

static void on_finished(void *owner, struct task *task)
{
    struct lane *lane = ((struct slot *)owner)->lane;
    if (task->outcome.nanoseconds > QUICK_TASK)
        lane->batch = 1;
    else if (lane->batch < MAX_BATCH)
        lane->batch++;
    task->done(task);
}

static void on_returned(void *owner, struct list *tasks)
{
    struct slot *slot = owner;
    list_splice_front(&slot->lane->tasks, tasks);
    slot->lane->batch = 1;
    dispatch_soon(slot->pool);
}

static void on_idle(void *owner)
{
    struct slot *slot = owner;
    set_busy(slot, false);
    dispatch_soon(slot->pool);
}

static void on_ended(void *owner, bool lost, const char *cause)
{
    (void)cause; /* The tasks that waited for it have been told. */
    struct slot *slot = owner;
    slot->pool->stats.lost += lost;
    dispatch_soon(slot->pool);
    free_slot(slot);
}

static struct slot *start_slot(struct pool *pool, struct lane *lane, struct problem *problem)
{
    static const struct worker_events events = {on_greeted, on_finished, on_returned, on_idle,
                                                on_ended};
    if (pool->stats.idle >= pool->stats.size + SPARE_WORKERS)
        stop_slot(list_first(&pool->idle, struct slot, link));

    struct slot *slot = memory_zeroed(sizeof *slot);
    *slot = (struct slot){.pool = pool, .lane = lane};
    slot->worker =
        worker_start(pool->dispatcher.loop, pool->program, lane->config, &events, slot, problem);
    if (!slot->worker) {
        free(slot);
        return NULL;
    }
    list_append(&pool->idle, &slot->link);
    lane->workers++;
    pool->stats.idle++;
    pool->stats.started++;
    return slot;
}

/* The one that worked last, so that the others can age and be trimmed. */
static struct slot *find_idle(const struct pool *pool, const struct lane *lane)
{
    for (struct list *link = pool->idle.previous; link != &pool->idle; link = link->previous)
        if (CONTAINER_OF(link, struct slot, link)->lane == lane)
            return CONTAINER_OF(link, struct slot, link);
    return NULL;
}

static void serve(struct pool *pool, struct lane *lane)
{
    struct task *first = list_first(&lane->tasks, struct task, link);
    struct slot *slot = first->suspect ? NULL : find_idle(pool, lane);
    struct problem problem;
    if (slot || (slot = start_slot(pool, lane, &problem))) {
        set_busy(slot, true);
        worker_give(slot->worker, &lane->tasks, lane->batch);
        return;
    }
    list_remove(&first->link);
    diagnostic_set(outcome_fail(&first->outcome, VERDICT_POSTPONED), "%s", problem.text);
    first->done(first);
}

static struct lane *take_turn(struct pool *pool)
{
    list_each (link, &pool->lanes) {
        struct lane *lane = CONTAINER_OF(link, struct lane, link);
        if (!list_empty(&lane->tasks)) {
            list_move_to_end(&pool->lanes, link);
            return lane;
        }
    }
    return NULL;
}

static struct task *find_wanted(struct pool_runner *runner, const struct lane *lane)
{
    list_each (link, &lane->tasks) {
        struct task *task = CONTAINER_OF(link, struct task, link);
        enum pool_interest interest = runner->consider(runner, task);
        if (interest != POOL_NOT_THIS)
            return interest == POOL_THIS ? task : NULL;
    }
    return NULL;
}

/* Returns whether the runner took a task. */
static bool serve_runner(struct pool *pool)
{
    list_each (link, &pool->lanes) {
        struct task *task = find_wanted(pool->runner, CONTAINER_OF(link, struct lane, link));
        if (task) {
            list_move_to_end(&pool->lanes, link);
            list_remove(&task->link);
            pool->runner->take(pool->runner, task);
            return true;
        }
    }
    return false;
}

static void dispatch(uv_idle_t *dispatcher)
{
    struct pool *pool = dispatcher->data;
    uv_idle_stop(dispatcher);
    for (struct lane *lane;
         !pool->stats.paused && pool->stats.busy < pool->stats.size && (lane = take_turn(pool));)
        serve(pool, lane);
    while (pool->runner && !pool->stats.paused && serve_runner(pool))
        continue;
}

static struct lane *lane_of(struct pool *pool, struct solver_config *config)
{
    list_each (link, &pool->lanes)
        if (CONTAINER_OF(link, struct lane, link)->config == config)
            return CONTAINER_OF(link, struct lane, link);

    struct lane *lane = memory_zeroed(sizeof *lane);
    *lane = (struct lane){.config = solver_config_hold(config), .batch = 1};
    list_init(&lane->tasks);
    list_append(pool->lanes.next, &lane->link); /* At the front: it has had no turn yet. */
    return lane;
}

static void free_lane(struct lane *lane)
{
    list_remove(&lane->link);
    solver_config_release(lane->config);
    free(lane);
}

void pool_submit(struct pool *pool, struct task *task)
{
    list_append(&lane_of(pool, task->config)->tasks, &task->link);
    dispatch_soon(pool);
}

bool pool_withdraw(struct pool *pool, struct task *task)
{
    list_each (link, &lane_of(pool, task->config)->tasks) {
        if (link == &task->link) {
            list_remove(link);
            return true;
        }
    }
    return false;
}

bool pool_abort(struct pool *pool, struct task *task)
{
    list_each (link, &pool->busy) {
        struct slot *slot = CONTAINER_OF(link, struct slot, link);
        if (worker_has_only(slot->worker, task)) {
            stop_slot(slot);
            dispatch_soon(pool);
            return true;
        }
    }
    return pool_withdraw(pool, task);
}

void pool_set_runner(struct pool *pool, struct pool_runner *runner)
{
    pool->runner = runner;
    dispatch_soon(pool);
}

void pool_offer_again(struct pool *pool)
{
    dispatch_soon(pool);
}

void pool_hand_back(struct pool *pool, struct task *task)
{
    list_append(lane_of(pool, task->config)->tasks.next, &task->link);
    dispatch_soon(pool);
}

void pool_pause(struct pool *pool, bool paused)
{
    if (pool->stats.paused && !paused)
        dispatch_soon(pool);
    pool->stats.paused = paused;
}

void pool_resize(struct pool *pool, size_t size)
{
    pool->stats.size = size;
    dispatch_soon(pool);
}

void pool_trim(struct pool *pool, uint64_t idle_for)
{
    list_each (link, &pool->idle) {
        struct slot *slot = CONTAINER_OF(link, struct slot, link);
        if (uv_now(pool->dispatcher.loop) - slot->idle_since >= idle_for)
            stop_slot(slot);
    }
    list_each (link, &pool->lanes) {
        struct lane *lane = CONTAINER_OF(link, struct lane, link);
        if (lane->workers == 0 && list_empty(&lane->tasks))
            free_lane(lane);
    }
}

struct pool_stats pool_stats(const struct pool *pool)
{
    struct pool_stats stats = pool->stats;
    stats.capacity = stats.size + (pool->runner ? pool->runner->capacity : 0);
    return stats;
}

struct pool *pool_open(uv_loop_t *loop, const char *program, size_t size)
{
    struct pool *pool = memory_zeroed(sizeof *pool);
    *pool = (struct pool){.program = program, .stats.size = size};
    list_init(&pool->lanes);
    list_init(&pool->busy);
    list_init(&pool->idle);
    uv_idle_init(loop, &pool->dispatcher);
    pool->dispatcher.data = pool;
    return pool;
}

void pool_stop(struct pool *pool)
{
    list_splice_front(&pool->idle, &pool->busy);
    list_each (link, &pool->idle)
        stop_slot(CONTAINER_OF(link, struct slot, link));
    list_each (link, &pool->lanes)
        free_lane(CONTAINER_OF(link, struct lane, link));
    uv_close((uv_handle_t *)&pool->dispatcher, NULL);
}

void pool_free(struct pool *pool)
{
    free(pool);
}
