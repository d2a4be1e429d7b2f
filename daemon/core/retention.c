#include "core/retention.h"

#include "base/log.h"

#include <inttypes.h>
#include <string.h>

#define PASSES_PER_KEEP 4
#define LONGEST_INTERVAL 3600000 /* ms */

void retention_restart(struct queue *queue)
{
    queue->retention.due = queue->core->next_expiry = 0;
    queue->retention.restart = true;
}

static bool is_expiring(const struct queue *queue)
{
    return queue->config.keep > 0 && !queue->draining && !queue->paused;
}

/* The queue that has waited longest goes first, so long passes take turns. */
struct expiry *retention_begin_step(struct core *core)
{
    if (core->now < core->next_expiry || !core->control.known || core->stopped)
        return NULL;
    struct queue *first = NULL;
    for (size_t i = 0; i < core->queue_count; i++) {
        struct queue *queue = core->queues[i];
        if (is_expiring(queue) && (!first || queue->retention.due < first->retention.due))
            first = queue;
    }
    core->next_expiry = first ? first->retention.due : CORE_NEVER;
    if (!first || core->now < core->next_expiry)
        return NULL;

    struct retention *retention = &first->retention;
    retention->expiry.queue = first->name;
    retention->expiry.keep = first->config.keep;
    retention->expiry.now = core->now;
    retention->expiry.restart = retention->restart;
    retention->restart = false;
    return &retention->expiry;
}

void retention_end_step(struct expiry *expiry)
{
    struct queue *queue = CONTAINER_OF(expiry, struct queue, retention.expiry);
    struct retention *retention = &queue->retention;
    retention->due = queue->core->now;
    if (!expiry->is_over)
        return;
    int64_t interval = expiry->keep / PASSES_PER_KEEP;
    if (!retention->restart)
        retention->due += interval < LONGEST_INTERVAL ? interval : LONGEST_INTERVAL;
    if (expiry->removed > 0)
        log_info("inputs older than 'keep' removed from done/%s: %" PRIu64, queue->name,
                 expiry->removed);
    if (expiry->error && expiry->error != retention->error)
        log_warning("cannot remove all that is older than 'keep' from done/%s and its history: %s; "
                    "it will be tried again",
                    queue->name, strerror(-expiry->error));
    retention->error = expiry->error;
}

bool retention_is_at_work(const struct queue *queue)
{
    return queue->core->lanes[LANE_LARGE_RESULTS].batch.expiry == &queue->retention.expiry;
}
