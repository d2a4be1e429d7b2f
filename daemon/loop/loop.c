#include "loop/loop.h"

#include "loop/watch.h"

#include <stdlib.h>

struct loop {
    uv_prepare_t runner; /* Before each wait, so that all the events of one turn count as one. */
    uv_timer_t timer;
    struct watch *watch;
    struct spool *spool;
    struct core *core;
    loop_ran *ran;
    void *context;
    bool started, stopped;
};

struct work {
    uv_work_t request;
    struct loop *loop;
    struct batch *batch;
};

static void on_timer(uv_timer_t *timer)
{
    (void)timer; /* It has ended the wait, which is all that it is for. */
}

static void run_core(uv_prepare_t *runner)
{
    struct loop *loop = CONTAINER_OF(runner, struct loop, runner);
    uv_update_time(runner->loop);
    int64_t now = (int64_t)uv_now(runner->loop), deadline = core_run(loop->core, now);
    if (loop->stopped)
        return;
    uv_timer_start(&loop->timer, on_timer, deadline > now ? (uint64_t)(deadline - now) : 0, 0);
    loop->ran(loop->context);
}

void loop_wake(struct loop *loop)
{
    if (!loop->stopped)
        uv_timer_start(&loop->timer, on_timer, 0, 0);
}

static void run_batch(uv_work_t *request)
{
    const struct work *work = CONTAINER_OF(request, struct work, request);
    batch_run(work->batch, work->loop->spool, watch_add, work->loop->watch);
}

static void on_batch_done(uv_work_t *request, int status)
{
    (void)status;
    struct work work = *CONTAINER_OF(request, struct work, request);
    free(CONTAINER_OF(request, struct work, request));
    if (batch_scans(work.batch) && !work.loop->stopped)
        watch_resume(work.loop->watch, work.batch);
    core_batch_done(work.batch);
    if (work.loop->stopped)
        run_core(&work.loop->runner);
}

static void submit(void *owner, struct batch *batch)
{
    struct loop *loop = owner;
    struct work *work = memory_zeroed(sizeof *work);
    *work = (struct work){.loop = loop, .batch = batch};
    if (batch_scans(batch))
        watch_pause(loop->watch);
    if (batch_scans(batch) && !loop->started) {
        run_batch(&work->request);
        on_batch_done(&work->request, 0);
    } else {
        uv_queue_work(loop->timer.loop, &work->request, run_batch, on_batch_done);
    }
}

struct loop *loop_open(uv_loop_t *uv, struct spool *spool, struct executor *local, loop_ran *ran,
                       void *context)
{
    struct loop *loop = memory_zeroed(sizeof *loop);
    *loop = (struct loop){.spool = spool, .ran = ran, .context = context};
    loop->core = core_new(local, submit, loop, (int64_t)uv_now(uv));
    loop->watch = watch_open(uv, loop->core);
    uv_prepare_init(uv, &loop->runner);
    uv_timer_init(uv, &loop->timer);
    return loop;
}

struct core *loop_core(const struct loop *loop)
{
    return loop->core;
}

void loop_start(struct loop *loop)
{
    uv_update_time(loop->timer.loop);
    core_run(loop->core, (int64_t)uv_now(loop->timer.loop));
    loop->started = true;
    uv_prepare_start(&loop->runner, run_core);
    loop_wake(loop);
}

void loop_stop(struct loop *loop)
{
    loop->stopped = true;
    core_stop(loop->core);
    run_core(&loop->runner);
    watch_stop(loop->watch);
    uv_close((uv_handle_t *)&loop->runner, NULL);
    uv_close((uv_handle_t *)&loop->timer, NULL);
}

void loop_free(struct loop *loop)
{
    core_free(loop->core);
    watch_free(loop->watch);
    free(loop);
}
