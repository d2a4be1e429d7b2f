#include "system.h"

#include "base/log.h"
#include "harness/promise.h"

#include <string.h>

struct work {
    struct list link;
    uv_work_t *request;
    uv_work_cb run;
    uv_after_work_cb finish;
};

static struct list works = {&works, &works};
static uint64_t now;
static unsigned char draws;

void system_start(void)
{
    now = draws = 0;
}

void system_advance(uint64_t milliseconds)
{
    now += milliseconds;
}

void system_beat(struct party *party)
{
    party->on_timer(party->timer);
}

bool system_work(void)
{
    if (list_empty(&works))
        return false;
    struct work *work = list_first(&works, struct work, link);
    list_remove(&work->link);
    work->run(work->request);
    work->finish(work->request, 0);
    free(work);
    return true;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */

uint64_t uv_now(const uv_loop_t *loop)
{
    (void)loop;
    return now;
}

int uv_timer_init(uv_loop_t *loop, uv_timer_t *timer)
{
    timer->loop = loop;
    return 0;
}

int uv_timer_start(uv_timer_t *timer, uv_timer_cb callback, uint64_t timeout, uint64_t repeat)
{
    (void)timeout, (void)repeat;
    struct party *party = CONTAINER_OF(timer->loop, struct party, loop);
    party->timer = timer;
    party->on_timer = callback;
    return 0;
}

uint64_t uv_timer_get_due_in(const uv_timer_t *timer)
{
    (void)timer;
    return 0;
}

void uv_close(uv_handle_t *handle, uv_close_cb callback)
{
    callback(handle);
}

int uv_queue_work(uv_loop_t *loop, uv_work_t *request, uv_work_cb run, uv_after_work_cb finish)
{
    (void)loop;
    struct work *work = memory_zeroed(sizeof *work);
    *work = (struct work){.request = request, .run = run, .finish = finish};
    list_append(&works, &work->link);
    return 0;
}

void arc4random_buf(void *to, size_t size)
{
    memset(to, draws += 2, size);
}

uint32_t arc4random_uniform(uint32_t bound)
{
    return bound / 2;
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

#define DEFINE_SILENT(name)            \
    void name(const char *format, ...) \
    {                                  \
        (void)format;                  \
    }

DEFINE_SILENT(log_error)
DEFINE_SILENT(log_warning)
DEFINE_SILENT(log_notice)

struct pool *pool_open(uv_loop_t *loop, const char *program, size_t size)
{
    (void)program;
    struct pool *pool = &CONTAINER_OF(loop, struct party, loop)->pool;
    *pool = (struct pool){.size = size};
    list_init(&pool->tasks);
    return pool;
}

void pool_resize(struct pool *pool, size_t size)
{
    pool->size = size;
}

void pool_submit(struct pool *pool, struct task *task)
{
    list_append(&pool->tasks, &task->link);
}

bool pool_withdraw(struct pool *pool, struct task *task)
{
    PROMISE(!list_empty(&task->link), "a task was taken from a pool that did not have it");
    if (pool->tasks.next == &task->link)
        return false;
    list_remove(&task->link);
    return true;
}

bool pool_abort(struct pool *pool, struct task *task)
{
    if (pool->tasks.next != &task->link || pool->tasks.previous != &task->link)
        return pool_withdraw(pool, task);
    list_remove(&task->link);
    return true;
}

void pool_pause(struct pool *pool, bool paused)
{
    pool->paused = paused;
}

struct worker_stats pool_stats(const struct pool *pool)
{
    return (struct worker_stats){.limit = pool->size, .busy = !list_empty(&pool->tasks)};
}

void pool_stop(struct pool *pool)
{
    list_init(&pool->tasks);
}

void pool_free(struct pool *pool)
{
    (void)pool;
}
