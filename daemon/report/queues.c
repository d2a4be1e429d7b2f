#include "report/queues.h"

static void describe_totals(json_t *queue, const struct totals *totals)
{
    json_t *outcomes = value_set(queue, "outcomes", value_object());
    for (enum verdict verdict = 0; verdict < VERDICT_COUNT; verdict++)
        if (verdict != VERDICT_POSTPONED)
            value_set_count(outcomes, verdict_name(verdict), totals->verdicts[verdict]);
    value_set_count(outcomes, "failed_before_restart", totals->failed_before_restart);

    json_t *durations = value_set(queue, "durations", value_object());
    json_t *buckets = value_set(durations, "bucket", value_object());
    for (size_t i = 0; i < SNAPSHOT_BUCKETS; i++)
        value_set_count(buckets, snapshot_bounds[i].seconds, totals->durations[i]);
    value_set(durations, "sum", json_real((double)totals->nanoseconds / 1e9));
    value_set_count(durations, "count", totals->durations[SNAPSHOT_BUCKETS - 1]);
}

static void describe_waiter(json_t *to, const struct waiter *waiter)
{
    if (waiter->id)
        value_set_id(to, waiter->id);
    else
        value_set_text(to, "name", waiter->name);
    value_set_text(to, "reason", reason_word(waiter->reason));
    if (waiter->cause)
        value_set_text(to, "cause", waiter->cause);
    if (waiter->until)
        value_set_count(to, "until", (uint64_t)(waiter->until + 999) / 1000);
}

static void describe_workflow(json_t *queue, const struct queue_snapshot *part)
{
    const struct workflow *workflow = &part->config->workflow;
    value_set(queue, "recursive", json_boolean(workflow->recursive));
    value_set_text(queue, "marker", workflow->marker);
    value_set_text(queue, "output", workflow->output);
    value_set_text(queue, "next", workflow->next);
    value_set(queue, "held_back", json_boolean(part->held_back));
    json_t *folders = value_set(queue, "folders", value_array());
    for (size_t i = 0; i < part->folder_count; i++)
        describe_waiter(value_append(folders, value_object()), &part->folders[i]);
}

static json_t *describe_queue(const struct queue_snapshot *part)
{
    json_t *queue = value_object();
    value_set_text(queue, "name", part->config->name);
    value_set_count(queue, "max_input", part->config->max_input);
    if (part->config->solver) { /* So that a job can be run again as it was, by spoold-fuzz. */
        value_set_text(queue, "solver", part->config->solver->solver);
        value_set_text(queue, "options", part->config->solver->options);
    }
    if (part->config->problem)
        value_set_text(value_set(queue, "problem", value_object()), "cause", part->config->problem);
    value_set(queue, "paused", json_boolean(part->paused));
    value_set_count(queue, "waiting", part->waiting);
    value_set_count(queue, "running", part->claimed);
    value_set_count(queue, "blocked", part->blocked);
    value_set(queue, "oldest_seconds", json_real((double)part->oldest / 1e3));

    json_t *files = value_set(queue, "files", value_array());
    json_t *postponed = value_set(queue, "postponed", value_array());
    for (size_t i = 0; i < part->waiter_count; i++) {
        const struct waiter *waiter = &part->waiters[i];
        describe_waiter(value_append(waiter->id ? postponed : files, value_object()), waiter);
    }
    value_set(queue, "all_files", json_boolean(part->all_waiters));
    describe_workflow(queue, part);
    describe_totals(queue, part->totals);
    return queue;
}

void queues_describe(json_t *to, const struct snapshot *snapshot)
{
    json_t *served = value_set(to, "queues", value_array());
    json_t *draining = value_set(to, "draining", value_array());
    for (size_t i = 0; i < snapshot->queue_count; i++) {
        const struct queue_snapshot *part = &snapshot->queues[i];
        if (part->served || part->claimed > 0)
            value_append(part->served ? served : draining, describe_queue(part));
    }

    json_t *errors = value_set(to, "errors", value_array());
    for (size_t i = 0; i < SNAPSHOT_ERRORS && snapshot->errors[i].id; i++) {
        json_t *error = value_append(errors, value_object());
        value_set_id(error, snapshot->errors[i].id);
        value_set(error, "message", json_string(snapshot->errors[i].line));
    }
}
