/* This takes the place of base/log.c. */
#include "reports.h"

#include "base/log.h"
#include "calls.h"
#include "executors.h"
#include "ledger.h"
#include "loop.h"
#include "story.h"

#include <stdarg.h>
#include <string.h>

#define MAX_QUEUES 4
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
    uint64_t errors[MAX_JOBS];
    size_t committed_count, error_count;
    uint64_t solved, failed;
    uint64_t outcome_lines, failure_lines;
    uint64_t changes, digest; /* At the last snapshot. */
    const char *formats[8];   /* Of its other lines, each once. */
    size_t warned, warned_before_deed;
} books;

static char warnings[1 << 14]; /* The first `books.warned` bytes are lines. */

void reports_begin(const struct delivery *left, size_t count)
{
    memset(&books, 0, sizeof books);
    for (const struct delivery *job = left; job && job < left + count; job++) {
        books.committed[books.committed_count].id = job->label.id;
        memcpy(books.committed[books.committed_count].queue, job->label.queue, MANIFEST_NAME_SIZE);
        books.committed_count += job->step != STEP_DRAFT;
    }
}

/* The log */

void reports_on_deed(void)
{
    books.warned_before_deed = books.warned;
}

bool reports_have_warned(const char *text)
{
    return books.warned > sizeof warnings / 2 || memmem(warnings, books.warned, text, strlen(text));
}

__attribute__((format(printf, 1, 0))) static void take_warning(const char *format,
                                                               va_list arguments)
{
    if (books.warned > sizeof warnings / 2)
        return;
    char *line = warnings + books.warned, *recent = warnings + books.warned_before_deed;
    size_t size = (size_t)vsnprintf(line, sizeof warnings / 2, format, arguments) + 1;
    REQUIRE(!memmem(recent, (size_t)(line - recent), line, size), "the log repeats itself: %s",
            line);
    REQUIRE(calls.failures > 0 || executors.have_failed || !calls.has_leases ||
                ledger.has_had_cause || strstr(line, MARKER) || strstr(line, "open for writing") ||
                strstr(line, "has changed"),
            "the log has a warning, and nothing is wrong: %s", line);
    REQUIRE(!strstr(line, strerror(0)), "the log warns of no error: %s", line);
    books.warned += size;
}

bool reports_have_noted(const char *start)
{
    for (size_t i = 0; i < COUNT_OF(books.formats); i++)
        if (books.formats[i] && strncmp(books.formats[i], start, strlen(start)) == 0)
            return true;
    return false;
}

static void take_line(bool is_notice, const char *format)
{
    bool tells_outcome = strncmp(format, "job ", strlen("job ")) == 0;
    const char **slot = books.formats;
    while (*slot && *slot != format && slot + 1 < books.formats + COUNT_OF(books.formats))
        slot++;
    *slot = format;
    books.outcome_lines += tells_outcome;
    books.failure_lines += tells_outcome && is_notice;
}

#define DEFINE_LOG(name, level, take)                        \
    void name(const char *format, ...)                       \
    {                                                        \
        if (story.muted || calls.dead)                       \
            return;                                          \
        va_list arguments;                                   \
        va_start(arguments, format);                         \
        story_tell_as("    log: " level, format, arguments); \
        va_end(arguments);                                   \
        va_start(arguments, format);                         \
        take;                                                \
        va_end(arguments);                                   \
    }

DEFINE_LOG(log_error, "error: ", take_warning(format, arguments))
DEFINE_LOG(log_warning, "warning: ", take_warning(format, arguments))
DEFINE_LOG(log_notice, "", take_line(true, format))
DEFINE_LOG(log_info, "", take_line(false, format))

/* The totals */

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

void reports_on_delivery(const struct delivery *delivery)
{
    if (delivery->step != STEP_DONE || calls.dead)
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
    if (delivery->failed)
        books.errors[books.error_count++] = delivery->label.id;
}

static void check_errors(const struct snapshot *snapshot)
{
    size_t kept = books.error_count < SNAPSHOT_ERRORS ? books.error_count : SNAPSHOT_ERRORS;
    for (size_t i = 0; i < SNAPSHOT_ERRORS; i++) {
        const struct recent_error *error = &snapshot->errors[i];
        if (!error->id)
            continue;
        REQUIRE(kept-- > 0 &&
                    memmem(books.errors, sizeof books.errors, &error->id, sizeof error->id) &&
                    strstr(error->line, "error") && !strchr(error->line, '\n'),
                "a recent error is none");
    }
    REQUIRE(kept == 0, "a recent error is missing");
}

static uint64_t mix(uint64_t digest, uint64_t value)
{
    return (digest ^ value) * UINT64_C(0x100000001b3);
}

/* The status file is written only when the core says that there has been a change. */
static void check_changes(const struct snapshot *snapshot)
{
    uint64_t digest = 0;
    for (const struct queue_snapshot *queue = snapshot->queues;
         queue < snapshot->queues + snapshot->queue_count; queue++) {
        const uint64_t parts[] = {queue->served,       queue->paused,
                                  queue->waiting,      queue->claimed,
                                  queue->blocked,      queue->waiter_count,
                                  queue->folder_count, (uintptr_t)queue->config->solver};
        for (size_t i = 0; i < COUNT_OF(parts); i++)
            digest = mix(digest, parts[i]);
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
    REQUIRE(books.outcome_lines == books.solved + books.failed &&
                books.failure_lines == books.error_count,
            "the log does not tell of each outcome once");
    for (const struct queue_snapshot *queue = snapshot->queues;
         queue < snapshot->queues + snapshot->queue_count; queue++) {
        waiting += queue->waiting;
        claimed += queue->claimed;
        REQUIRE(!queue->paused || reports_have_noted("in/%s is "),
                "the log does not tell of a pause");
        matches +=
            memcmp(queue->totals, totals_of(queue->config->name), sizeof(struct totals)) == 0 &&
            totals_of(queue->config->name) != &no_totals;
    }
    REQUIRE(matches == books.account_count, "a queue's totals are not those of its history");
    REQUIRE(waiting == stats.waiting && claimed == stats.claimed,
            "the snapshot and the stats differ");
    REQUIRE(reports_have_noted("inputs older than 'keep'") || !ledger.has_expired ||
                loop_has_batches() || !ledger.untroubled || ledger.has_paused || !loop_is_calm(),
            "the log does not tell what `keep` has removed");
    check_errors(snapshot);
    check_changes(snapshot);
}
