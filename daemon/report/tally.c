#include "report/tally.h"

#include <string.h>

#define KEPT_ERRORS 10

static const struct {
    const char *seconds;
    uint64_t nanoseconds;
} bounds[] = {
    {"0.0001", 100000}, {"0.001", 1000000},  {"0.01", 10000000},  {"0.1", 100000000},
    {"1", 1000000000},  {"10", 10000000000}, {"60", 60000000000}, {"+Inf", UINT64_MAX},
};

struct counts {
    struct table_node entry;
    char queue[MANIFEST_NAME_SIZE];
    uint64_t verdicts[VERDICT_COUNT];
    uint64_t unexplained; /* Failures that an earlier daemon committed. */
    uint64_t durations[COUNT_OF(bounds)];
    double seconds;
};

struct tally {
    struct table queues;
    struct {
        uint64_t id;
        struct buffer line;
    } errors[KEPT_ERRORS];
    size_t next_error;
};

struct tally *tally_new(void)
{
    return memory_zeroed(sizeof(struct tally));
}

void tally_free(struct tally *tally)
{
    for (struct table_node *entry = table_next(&tally->queues, NULL), *next; entry; entry = next) {
        next = table_next(&tally->queues, entry);
        free(CONTAINER_OF(entry, struct counts, entry));
    }
    table_free(&tally->queues);
    for (size_t i = 0; i < KEPT_ERRORS; i++)
        buffer_free(&tally->errors[i].line);
    free(tally);
}

static struct counts *counts_of(struct tally *tally, const char *queue)
{
    struct table_node *entry = table_find(&tally->queues, queue);
    if (entry)
        return CONTAINER_OF(entry, struct counts, entry);
    struct counts *counts = memory_zeroed(sizeof *counts);
    memccpy(counts->queue, queue, '\0', sizeof counts->queue - 1);
    table_add(&tally->queues, &counts->entry, counts->queue);
    return counts;
}

static void keep_error(struct tally *tally, const struct job *job)
{
    const char *end = memchr(job->report.data, '\n', job->report.size);
    struct buffer *line = &tally->errors[tally->next_error].line;
    line->size = 0;
    buffer_add(line, job->report.data, (size_t)(end - job->report.data));
    tally->errors[tally->next_error].id = job_label(job)->id;
    tally->next_error = (tally->next_error + 1) % KEPT_ERRORS;
}

void tally_count(struct tally *tally, const struct job *job)
{
    struct counts *counts = counts_of(tally, job_label(job)->queue);
    const struct outcome *outcome = &job->task.outcome;
    if (job->recovered) {
        ++*(job->commit.delivery.failed ? &counts->unexplained : &counts->verdicts[VERDICT_SOLVED]);
        return;
    }
    counts->verdicts[outcome->verdict]++;
    if (job->commit.delivery.failed)
        keep_error(tally, job);
    if (outcome->verdict == VERDICT_REFUSED)
        return; /* No solver ran. */
    counts->seconds += (double)outcome->nanoseconds / 1e9;
    for (size_t i = 0; i < COUNT_OF(bounds); i++)
        counts->durations[i] += outcome->nanoseconds <= bounds[i].nanoseconds;
}

void tally_describe_queue(struct tally *tally, const char *queue, json_t *part)
{
    const struct counts *counts = counts_of(tally, queue);
    json_t *outcomes = value_set(part, "outcomes", value_object());
    for (enum verdict verdict = 0; verdict < VERDICT_COUNT; verdict++)
        if (verdict != VERDICT_POSTPONED)
            value_set_count(outcomes, verdict_name(verdict), counts->verdicts[verdict]);
    value_set_count(outcomes, "failed_before_restart", counts->unexplained);

    json_t *durations = value_set(part, "durations", value_object());
    json_t *buckets = value_set(durations, "bucket", value_object());
    for (size_t i = 0; i < COUNT_OF(bounds); i++)
        value_set_count(buckets, bounds[i].seconds, counts->durations[i]);
    value_set(durations, "sum", json_real(counts->seconds));
    value_set_count(durations, "count", counts->durations[COUNT_OF(bounds) - 1]);
}

json_t *tally_describe_errors(const struct tally *tally)
{
    json_t *errors = value_array();
    for (size_t i = 0; i < KEPT_ERRORS && tally->errors[i].id; i++) {
        const struct buffer *line = &tally->errors[i].line; /* Escaped already. */
        json_t *error = value_append(errors, value_object());
        value_set_id(error, tally->errors[i].id);
        value_set(error, "message", json_stringn(line->data, line->size));
    }
    return errors;
}
