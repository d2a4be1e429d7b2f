#include "pool/pool.h"

#include <stdlib.h>

struct pool {
    uv_prepare_t dispatcher; /* Runs before each wait, so the tasks of one turn share a batch. */
    uv_idle_t waker;
    struct local *local;
    struct list waiting;
    bool paused;
};

/* A batch is a worker's fair share of the first tasks in line. */
static void start_batch(struct pool *pool, struct executor *executor)
{
    struct task *tasks[EXECUTOR_MAX_BATCH];
    size_t count = 0;
    for (; count < COUNT_OF(tasks) && !list_empty(&pool->waiting); count++) {
        tasks[count] = list_first(&pool->waiting, struct task, link);
        list_remove(&tasks[count]->link);
    }
    executor->start(executor, tasks, count, (count + executor->capacity - 1) / executor->capacity);
    while (count-- > 0)
        if (tasks[count])
            list_append(pool->waiting.next, &tasks[count]->link);
}

static void on_woken(uv_idle_t *waker)
{
    uv_idle_stop(waker);
}

static void dispatch(uv_prepare_t *dispatcher)
{
    struct pool *pool = CONTAINER_OF(dispatcher, struct pool, dispatcher);
    struct executor *executor = local_executor(pool->local);
    while (!pool->paused && !list_empty(&pool->waiting) && executor->has_room(executor, NULL)) {
        start_batch(pool, executor);
        uv_idle_start(&pool->waker, on_woken); /* A task may be done already: do not wait now. */
    }
}

static void on_returned(void *owner, struct list *tasks)
{
    list_splice_front(&((struct pool *)owner)->waiting, tasks);
}

void pool_submit(struct pool *pool, struct task *task)
{
    list_append(&pool->waiting, &task->link);
    uv_ref((uv_handle_t *)&pool->dispatcher);
}

bool pool_withdraw(struct pool *pool, struct task *task)
{
    list_each (link, &pool->waiting) {
        if (link == &task->link) {
            list_remove(link);
            return true;
        }
    }
    return false;
}

bool pool_abort(struct pool *pool, struct task *task)
{
    return local_cancel(pool->local, task) || pool_withdraw(pool, task);
}

void pool_pause(struct pool *pool, bool paused)
{
    pool->paused = paused;
}

void pool_resize(struct pool *pool, size_t size)
{
    local_configure(pool->local, size);
}

void pool_adopt(struct pool *pool, struct worker *worker)
{
    local_adopt(pool->local, worker);
}

struct worker_stats pool_stats(const struct pool *pool)
{
    return local_stats(pool->local);
}

struct pool *pool_open(uv_loop_t *loop, const char *program, size_t size)
{
    struct pool *pool = memory_zeroed(sizeof *pool);
    pool->local = local_open(loop, program);
    local_executor(pool->local)->returned = on_returned;
    local_executor(pool->local)->owner = pool;
    local_configure(pool->local, size);
    list_init(&pool->waiting);
    uv_idle_init(loop, &pool->waker);
    uv_prepare_init(loop, &pool->dispatcher);
    uv_prepare_start(&pool->dispatcher, dispatch);
    uv_unref((uv_handle_t *)&pool->dispatcher); /* Until the first task, the loop may run out. */
    return pool;
}

void pool_stop(struct pool *pool)
{
    local_stop(pool->local);
    uv_close((uv_handle_t *)&pool->dispatcher, NULL);
    uv_close((uv_handle_t *)&pool->waker, NULL);
}

void pool_free(struct pool *pool)
{
    local_free(pool->local);
    free(pool);
}
