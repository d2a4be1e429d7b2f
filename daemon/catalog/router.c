#include "catalog/router.h"

#include <ctype.h>
#include <string.h>

struct question {
    struct task task;
    struct route *route;
    const struct queue_config *queue;
};

struct route {
    struct queues *queues;
    const struct payload *input;
    const char *advice;
    route_found *found;
    void *context;
    size_t count, answered;
    struct question questions[];
};

static bool starts_blank(const struct payload *input)
{
    for (size_t i = 0; i < input->held && i < SPOOLD_PROBE_SIZE; i++)
        if (!isspace((unsigned char)input->data[i]))
            return false;
    return true;
}

/* No solver can say what is wrong with a file that none recognises, so name the usual causes. */
static const char *likely_cause(const struct payload *input)
{
    const char *data = input->data;
    if (input->size == 0)
        return ": the file is empty";
    if (starts_blank(input))
        return input->size <= SPOOLD_PROBE_SIZE
                   ? ": the file is empty but for blanks"
                   : ": only the start of a file is looked at, and here that is all blank";
    if (input->held >= 4 && (memcmp(data, "\xff\xfe", 2) == 0 || memcmp(data, "\xfe\xff", 2) == 0 ||
                             (data[0] && !data[1] && data[2] && !data[3]) ||
                             (!data[0] && data[1] && !data[2] && data[3])))
        return ": the file looks like UTF-16, so save it as UTF-8";
    return "";
}

static void refuse_unknown(const struct route *route, struct outcome *failure)
{
    SCOPED_BUFFER(text);
    buffer_format(&text, "no solver recognises the content%s; %s", likely_cause(route->input),
                  route->advice);
    for (size_t i = 0; i < route->queues->count; i++)
        buffer_format(&text, "%s %s", i > 0 ? "," : "", route->queues->queue[i].name);
    for (size_t i = 0; i < route->count; i++) {
        const struct question *question = &route->questions[i];
        const struct outcome *outcome = &question->task.outcome;
        if (!outcome->diagnostic)
            continue;
        /* No setting gives a probe more time, so that advice is left out. */
        const char *cause = outcome->diagnostic->message;
        size_t size = strcspn(cause, outcome->verdict == VERDICT_TIMED_OUT ? ";" : "");
        buffer_format(&text, " (the probe of %s failed: %.*s)", question->queue->name, (int)size,
                      cause);
    }
    diagnostic_set(outcome_fail(failure, VERDICT_REFUSED), "%s", buffer_text(&text));
}

static void refuse_tie(const struct route *route, int best, struct outcome *failure)
{
    SCOPED_BUFFER(names);
    for (size_t i = 0; i < route->count; i++)
        if (route->questions[i].task.outcome.score == best)
            buffer_format(&names, "%s %s", names.size > 0 ? "," : "",
                          route->questions[i].queue->name);
    diagnostic_set(outcome_fail(failure, VERDICT_REFUSED),
                   "several solvers recognise the content equally; %s%s", route->advice,
                   buffer_text(&names));
}

/* A probe that crashes or hangs says "not mine". One that the machine failed to run might have
 * won, so the input waits; for a plugin that no longer loads, only if no other takes it. */
static const struct queue_config *decide(const struct route *route, struct outcome *failure)
{
    const struct question *best = NULL, *missing = NULL;
    bool tie = false;
    for (const struct question *next = route->questions; next < route->questions + route->count;
         next++) {
        const struct outcome *outcome = &next->task.outcome;
        if (outcome->verdict == VERDICT_POSTPONED && (!missing || !outcome->unusable))
            missing = next;
        if (outcome->score > 0 && (!best || outcome->score >= best->task.outcome.score)) {
            tie = best && outcome->score == best->task.outcome.score;
            best = next;
        }
    }

    if (missing && (!best || !missing->task.outcome.unusable))
        *outcome_fail(failure, VERDICT_POSTPONED) = *missing->task.outcome.diagnostic;
    else if (!best)
        refuse_unknown(route, failure);
    else if (tie)
        refuse_tie(route, best->task.outcome.score, failure);
    else
        return best->queue;
    return NULL;
}

static void conclude(const struct route *route)
{
    struct outcome failure = {0};
    const struct queue_config *queue = decide(route, &failure);
    route->found(route->context, queue, &failure);
}

static void on_answer(struct task *task)
{
    struct route *route = CONTAINER_OF(task, struct question, task)->route;
    if (++route->answered == route->count)
        conclude(route);
}

struct route *route_start(struct pool *pool, struct queues *queues, const struct payload *input,
                          const char *advice, route_found *found, void *context)
{
    size_t probes = 0;
    for (size_t i = 0; i < queues->count; i++)
        probes += queues->queue[i].probe != NULL;
    struct route *route = memory_zeroed(sizeof *route + probes * sizeof(struct question));
    *route = (struct route){queues_hold(queues), input, advice, found, context, 0, 0};

    for (const struct queue_config *queue = queues->queue; queue < queues->queue + queues->count;
         queue++) {
        if (!queue->probe)
            continue;
        struct question *question = &route->questions[route->count++];
        *question = (struct question){
            .task = {.kind = TASK_PROBE, .config = queue->probe, .input = input, .done = on_answer},
            .route = route,
            .queue = queue,
        };
        pool_submit(pool, &question->task);
    }
    if (probes > 0)
        return route;
    conclude(route);
    route_free(route);
    return NULL;
}

void route_free(struct route *route)
{
    if (!route)
        return;
    for (size_t i = 0; i < route->count; i++)
        outcome_free(&route->questions[i].task.outcome);
    queues_release(route->queues);
    free(route);
}
