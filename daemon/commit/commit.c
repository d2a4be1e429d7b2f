#include "commit/commit.h"

#define MAX_GROUP 1024
#define LARGE ((size_t)1 << 20)

/* Large results have a belt of their own, so that small ones need not wait while they are written.
 */
struct belt {
    uv_work_t work;
    struct committer *committer;
    struct list waiting;
    size_t most, count; /* `count` is 0 while no group is under way. */
    struct delivery *group[MAX_GROUP];
};

struct committer {
    uv_idle_t starter;
    struct spool *spool;
    commit_done *done;
    void *context;
    struct belt small, large;
};

static void start_group(struct belt *belt);

static void deliver(uv_work_t *work)
{
    struct belt *belt = CONTAINER_OF(work, struct belt, work);
    deliver_group(belt->committer->spool, belt->group, belt->count);
}

static void on_delivered(uv_work_t *work, int status)
{
    (void)status;
    struct belt *belt = CONTAINER_OF(work, struct belt, work);
    struct list delivered;
    list_init(&delivered);
    for (size_t i = 0; i < belt->count; i++)
        list_append(&delivered, &CONTAINER_OF(belt->group[i], struct commit, delivery)->link);

    /* The disk gets its next group before this one is reported. */
    belt->count = 0;
    start_group(belt);
    list_each (link, &delivered) {
        list_remove(link);
        belt->committer->done(belt->committer->context, CONTAINER_OF(link, struct commit, link));
    }
}

static void start_group(struct belt *belt)
{
    if (belt->count > 0 || list_empty(&belt->waiting))
        return;
    while (belt->count < belt->most && !list_empty(&belt->waiting)) {
        struct commit *commit = list_first(&belt->waiting, struct commit, link);
        list_remove(&commit->link);
        belt->group[belt->count++] = &commit->delivery;
    }
    uv_queue_work(belt->committer->starter.loop, &belt->work, deliver, on_delivered);
}

static void start_groups(uv_idle_t *starter)
{
    struct committer *committer = CONTAINER_OF(starter, struct committer, starter);
    uv_idle_stop(starter);
    start_group(&committer->small);
    start_group(&committer->large);
}

void committer_submit(struct committer *committer, struct commit *commit)
{
    struct belt *belt = commit->delivery.size > LARGE ? &committer->large : &committer->small;
    list_append(&belt->waiting, &commit->link);
    if (belt->count == 0)
        uv_idle_start(&committer->starter, start_groups);
}

static void open_belt(struct belt *belt, struct committer *committer, size_t most)
{
    belt->committer = committer;
    belt->most = most;
    list_init(&belt->waiting);
}

struct committer *committer_open(uv_loop_t *loop, struct spool *spool, commit_done *done,
                                 void *context)
{
    struct committer *committer = memory_zeroed(sizeof *committer);
    committer->spool = spool;
    committer->done = done;
    committer->context = context;
    open_belt(&committer->small, committer, MAX_GROUP);
    open_belt(&committer->large, committer, 1);
    uv_idle_init(loop, &committer->starter);
    return committer;
}

void committer_stop(struct committer *committer)
{
    start_groups(&committer->starter);
    uv_close((uv_handle_t *)&committer->starter, NULL);
}

void committer_free(struct committer *committer)
{
    free(committer);
}
