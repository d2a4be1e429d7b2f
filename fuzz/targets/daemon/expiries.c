#include "expiries.h"

#include "core/retention.h"
#include "lines.h"
#include "loop.h"
#include "story.h"
#include "watch.h"

#include <inttypes.h>
#include <string.h>

static struct pass {
    int64_t due; /* Of its next step. */
    bool restart;
    int error;
} passes[MAX_QUEUES];

void expiries_reset(void)
{
    memset(passes, 0, sizeof passes);
}

void expiries_restart(const struct queue *queue)
{
    passes[loop_number(queue)].due = 0;
    passes[loop_number(queue)].restart = true;
}

/* The one whose step is due first. */
static const struct queue *next_queue(void)
{
    const struct queue *next = NULL;
    for (size_t i = loop.core->queue_count; i-- > 0;) {
        const struct queue *queue = loop.core->queues[i];
        if (queue->config.keep && !queue->draining && !queue->paused &&
            (!next || passes[loop_number(queue)].due <= passes[loop_number(next)].due))
            next = queue;
    }
    return loop.core->control.known && !loop.stopped ? next : NULL;
}

WATCH(struct expiry *, retention_begin_step, (struct core * core))
{
    const struct queue *queue = next_queue();
    struct pass *pass = queue ? &passes[loop_number(queue)] : NULL;
    struct expiry *expiry = REAL(retention_begin_step)(core);
    REQUIRE(expiry == (pass && pass->due <= loop.now ? &queue->retention.expiry : NULL),
            "`keep` takes a step that is not due, or misses one");
    if (!expiry)
        return NULL;
    REQUIRE(expiry->restart == pass->restart && expiry->now == loop.now && expiry->keep == KEEP,
            "a step of `keep` in '%s' has the wrong terms", queue->name);
    pass->restart = false;
    return expiry;
}

/* There are four passes in each `keep`. */
WATCH(void, retention_end_step, (struct expiry * expiry))
{
    const struct queue *queue = CONTAINER_OF(expiry, struct queue, retention.expiry);
    struct pass *pass = &passes[loop_number(queue)];
    pass->due = loop.now + (expiry->is_over && !pass->restart ? KEEP / 4 : 0);
    if (expiry->is_over && expiry->removed > 0)
        lines_expect(LEVEL_INFO, "inputs older than 'keep' removed from done/%s: %" PRIu64,
                     queue->name, expiry->removed);
    if (expiry->is_over && expiry->error && expiry->error != pass->error)
        lines_expect(LEVEL_WARNING,
                     "cannot remove all that is older than 'keep' from done/%s and its history: "
                     "%s; it will be tried again",
                     queue->name, strerror(-expiry->error));
    pass->error = expiry->is_over ? expiry->error : pass->error;
    REAL(retention_end_step)(expiry);
}

void expiries_check(void)
{
    const struct queue *queue = next_queue();
    REQUIRE(!queue || loop.core->lanes[LANE_LARGE_RESULTS].state != LANE_FREE ||
                loop.deadline <= passes[loop_number(queue)].due,
            "the daemon sleeps beyond the next step of `keep`");
}
