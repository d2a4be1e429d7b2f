#include "reports.h"

#include "calls.h"
#include "harness/pace.h"
#include "ledger.h"
#include "loop.h"
#include "story.h"

#include <string.h>

#define MAX_JOBS COUNT_OF(ledger.uploads)

static struct {
    struct account {
        char queue[MANIFEST_NAME_SIZE];
        struct totals totals;
    } accounts[MAX_QUEUES];
    size_t account_count;
    struct {
        uint64_t id;
        char queue[MANIFEST_NAME_SIZE];
    } committed[MAX_JOBS]; /* By an earlier daemon. */
    struct {
        uint64_t id, line; /* The hash of its first line. */
    } errors[MAX_JOBS];
    size_t committed_count, error_count;
    uint64_t solved, failed;
    uint64_t changes, digest; /* At the last snapshot. */
} books;

void reports_begin(const struct delivery *left, size_t count)
{
    memset(&books, 0, sizeof books);
    for (const struct delivery *job = left; job && job < left + count; job++) {
        books.committed[books.committed_count].id = job->label.id;
        memcpy(books.committed[books.committed_count].queue, job->label.queue, MANIFEST_NAME_SIZE);
        books.committed_count += job->step != STEP_DRAFT;
    }
}

static struct totals no_totals;

static struct totals *totals_of(const char *queue)
{
    for (struct account *account = books.accounts; account < books.accounts + books.account_count;
         account++)
        if (strcmp(account->queue, queue) == 0)
            return &account->totals;
    return &no_totals;
}

static bool was_committed(const struct label *label)
{
    for (size_t i = 0; i < books.committed_count; i++)
        if (books.committed[i].id == label->id &&
            strcmp(books.committed[i].queue, label->queue) == 0)
            return true;
    return false;
}

static void count_record(struct totals *totals, const struct record *record)
{
    enum verdict verdict = 0;
    while (strcmp(verdict_name(verdict), record->outcome) != 0)
        verdict++;
    totals->verdicts[verdict]++;
    if (verdict == VERDICT_REFUSED || verdict == VERDICT_CANCELLED)
        return;
    totals->nanoseconds += record->duration * 1000;
    for (size_t i = SNAPSHOT_BUCKETS;
         i-- > 0 && record->duration * 1000 <= snapshot_bounds[i].nanoseconds;)
        totals->durations[i]++;
}

void reports_on_outcome(const struct delivery *delivery)
{
    if (calls.dead)
        return;
    if (totals_of(delivery->label.queue) == &no_totals)
        memcpy(books.accounts[books.account_count++].queue, delivery->label.queue,
               MANIFEST_NAME_SIZE);
    struct totals *totals = totals_of(delivery->label.queue);

    ++*(delivery->failed ? &books.failed : &books.solved);
    if (was_committed(&delivery->label)) {
        ++*(delivery->failed ? &totals->failed_before_restart : &totals->verdicts[VERDICT_SOLVED]);
        return;
    }
    count_record(totals, &delivery->record);
    if (!delivery->failed)
        return;
    const struct buffer *text = &((const struct job *)delivery->owner)->attempt->error_text;
    const char *end = memchr(text->data, '\n', text->size);
    books.errors[books.error_count].id = delivery->label.id;
    books.errors[books.error_count++].line = pace_hash(text->data, (size_t)(end - text->data));
}

static void check_errors(const struct snapshot *snapshot)
{
    size_t kept = books.error_count < SNAPSHOT_ERRORS ? books.error_count : SNAPSHOT_ERRORS;
    size_t told = 0, matches = 0;
    for (const struct recent_error *error = snapshot->errors;
         error < snapshot->errors + SNAPSHOT_ERRORS; error++) {
        told += error->id != 0;
        for (size_t i = books.error_count - kept; i < books.error_count; i++)
            matches += books.errors[i].id == error->id &&
                       books.errors[i].line == pace_hash(error->line, strlen(error->line));
    }
    REQUIRE(told == kept && matches == kept, "the recent errors are not the latest failures");
}

static uint64_t mix(uint64_t digest, uint64_t value)
{
    return (digest ^ value) * UINT64_C(0x100000001b3);
}

/* The status file is written only when the core says that there has been a change. */
static void check_changes(const struct snapshot *snapshot)
{
    uint64_t digest = (uint64_t)loop.core->control.error;
    for (size_t i = 0; i < loop.core->queue_count; i++)
        digest = mix(digest, loop.core->queues[i]->folder_problem != NULL);
    for (const struct queue_snapshot *queue = snapshot->queues;
         queue < snapshot->queues + snapshot->queue_count; queue++) {
        const uint64_t parts[] = {queue->served,       queue->paused,
                                  queue->waiting,      queue->claimed,
                                  queue->blocked,      queue->waiter_count,
                                  queue->folder_count, (uintptr_t)queue->config->solver};
        for (size_t i = 0; i < COUNT_OF(parts); i++)
            digest = mix(digest, parts[i]);
        for (size_t i = 0; i < queue->waiter_count; i++)
            digest = mix(digest, queue->waiters[i].reason);
    }
    REQUIRE(digest == books.digest || core_changes(loop.core) > books.changes,
            "the status has changed, and the core does not say so");
    books.digest = digest;
    books.changes = core_changes(loop.core);
}

void reports_check(const struct snapshot *snapshot)
{
    struct core_stats stats = core_stats(loop.core);
    size_t matches = 0, waiting = 0, claimed = 0;
    REQUIRE(stats.solved == books.solved && stats.failed == books.failed,
            "the core miscounts its outcomes");
    for (const struct queue_snapshot *queue = snapshot->queues;
         queue < snapshot->queues + snapshot->queue_count; queue++) {
        waiting += queue->waiting;
        claimed += queue->claimed;
        matches +=
            memcmp(queue->totals, totals_of(queue->config->name), sizeof(struct totals)) == 0 &&
            totals_of(queue->config->name) != &no_totals;
    }
    REQUIRE(matches == books.account_count, "a queue's totals are not those of its history");
    REQUIRE(waiting == stats.waiting && claimed == stats.claimed,
            "the snapshot and the stats differ");
    check_errors(snapshot);
    check_changes(snapshot);
}
