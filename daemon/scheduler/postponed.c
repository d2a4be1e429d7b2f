#include "scheduler/postponed.h"

#include <errno.h>

#define FIRST_DELAY 50 /* ms */
#define BLOCKED_AFTER 3
#define MAX_RESUMED 256 /* Bounds the memory and descriptors of inputs that are read again. */

struct postponed {
    uv_timer_t timer;
    struct spool *spool;
    const struct postponed_client *client;
    void *context;
    int64_t longest_delay;
    struct heap waiting;
    size_t blocked, resumed;
    bool stopped;

    uv_work_t work;
    struct job *reading;
    uint64_t max_input;
};

static void resume_due(uv_timer_t *timer);

static void set_timer(struct postponed *postponed)
{
    const struct heap_node *first = heap_first(&postponed->waiting);
    if (!first || postponed->stopped || postponed->reading || postponed->resumed == MAX_RESUMED)
        return;
    int64_t delay = first->key - (int64_t)uv_now(postponed->timer.loop);
    uv_timer_start(&postponed->timer, resume_due, delay > 0 ? (uint64_t)delay : 0, 0);
}

static void read_again(uv_work_t *work)
{
    struct postponed *postponed = CONTAINER_OF(work, struct postponed, work);
    struct job *job = postponed->reading;
    /* If its result had no room last time, and has none now, solving it again is in vain. */
    if (spool_has_room(postponed->spool, job->commit.delivery.size))
        claim_resume(postponed->spool, job_label(job), postponed->max_input, &job->input);
    else
        job->input.error = -ENOSPC;
}

static void on_read(uv_work_t *work, int status)
{
    (void)status;
    struct postponed *postponed = CONTAINER_OF(work, struct postponed, work);
    struct job *job = postponed->reading;
    postponed->reading = NULL;
    if (!postponed->stopped)
        postponed->client->resumed(postponed->context, job);
    set_timer(postponed);
}

static void resume_due(uv_timer_t *timer)
{
    struct postponed *postponed = CONTAINER_OF(timer, struct postponed, timer);
    struct job *job = CONTAINER_OF(heap_first(&postponed->waiting), struct job, retry);
    heap_remove(&postponed->waiting, &job->retry);
    postponed->resumed++;
    job->resumed = true;

    if (job->commit.delivery.step == STEP_DRAFT) {
        postponed->reading = job;
        postponed->max_input =
            postponed->client->max_input(postponed->context, job_label(job)->queue);
        uv_queue_work(timer->loop, &postponed->work, read_again, on_read);
    } else {
        postponed->client->resumed(postponed->context, job);
        set_timer(postponed);
    }
}

static void end_resumption(struct postponed *postponed, struct job *job)
{
    if (!job->resumed)
        return;
    job->resumed = false;
    postponed->resumed--;
    set_timer(postponed);
}

void postponed_forget(struct postponed *postponed, struct job *job)
{
    postponed->blocked -= job->setbacks >= BLOCKED_AFTER;
    end_resumption(postponed, job);
}

void postponed_add(struct postponed *postponed, struct job *job)
{
    int64_t delay = job->setbacks > 0 ? FIRST_DELAY : 0;
    for (unsigned i = 1; i < job->setbacks && delay < postponed->longest_delay; i++)
        delay *= 2;
    if (delay > postponed->longest_delay)
        delay = postponed->longest_delay;

    heap_add(&postponed->waiting, &job->retry, (int64_t)uv_now(postponed->timer.loop) + delay);
    postponed->blocked += job->setbacks == BLOCKED_AFTER;
    end_resumption(postponed, job);
    set_timer(postponed);
}

size_t postponed_blocked(const struct postponed *postponed)
{
    return postponed->blocked;
}

void postponed_set_longest_delay(struct postponed *postponed, int64_t delay)
{
    postponed->longest_delay = delay;
}

struct postponed *postponed_open(uv_loop_t *loop, struct spool *spool,
                                 const struct postponed_client *client, void *context)
{
    struct postponed *postponed = memory_zeroed(sizeof *postponed);
    *postponed = (struct postponed){.spool = spool, .client = client, .context = context};
    uv_timer_init(loop, &postponed->timer);
    return postponed;
}

void postponed_stop(struct postponed *postponed)
{
    postponed->stopped = true;
    uv_close((uv_handle_t *)&postponed->timer, NULL);
}

void postponed_free(struct postponed *postponed)
{
    heap_free(&postponed->waiting);
    free(postponed);
}
