#include "waits.h"

#include "audit.h"
#include "calls.h"
#include "lines.h"
#include "loop.h"
#include "operators.h"
#include "story.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define LETTER(upload) ledger_letter(upload)

/* What the daemon can know */

void waits_on_event(const struct inode *folder, const char *name, enum file_event kind)
{
    const struct inode *file = disk_find(folder, name);
    struct upload *upload = file ? file->upload : NULL;
    if (!upload || upload->file != file)
        return;
    bool is_heard = folder->watched && !loop.overflowed;
    upload->is_stale = !is_heard;
    upload->is_restamped |= kind == FILE_TOUCHED;
    upload->write_is_heard = is_heard && kind == FILE_WRITTEN;
    upload->seen_at = 0;
    if (kind != FILE_TOUCHED && kind != FILE_WRITTEN)
        upload->heard_at = is_heard ? story.now : 0;
    if (kind != FILE_TOUCHED && kind != FILE_CLOSED)
        upload->rename_is_heard = is_heard && kind == FILE_RENAMED;
}

void waits_on_events_lost(void)
{
    ledger_each (upload) {
        upload->rename_is_heard &= upload->seen_at != 0;
        upload->is_stale |= upload->open && !calls.has_leases;
        upload->heard_at = upload->write_is_heard = 0;
    }
}

void waits_forget(void)
{
    ledger_each (upload) {
        upload->seen_at = upload->heard_at = 0;
        upload->rename_is_heard = upload->write_is_heard = false;
        upload->is_stale &= loop.core != NULL;
    }
}

/* At any time */

static const struct queue_snapshot *find_queue(const struct snapshot *snapshot, const char *name)
{
    for (size_t i = snapshot->queue_count; i-- > 0;)
        if (strcmp(snapshot->queues[i].config->name, name) == 0)
            return &snapshot->queues[i];
    return NULL;
}

static bool is_obstacle(enum reason reason)
{
    return reason == REASON_WRITER || reason == REASON_DOWNLOADING || reason == REASON_MARKER ||
           reason == REASON_CHECKSUM || reason == REASON_STUCK;
}

static void check_waiter(const struct waiter *waiter, const struct snapshot *snapshot)
{
    enum reason reason = waiter->reason;
    bool is_timed = reason == REASON_SETTLING || reason == REASON_RESUME_WAIT;
    bool is_logged = reason == REASON_STUCK || reason == REASON_CHECKSUM;
    REQUIRE(is_obstacle(reason) || is_timed || reason == REASON_VERIFYING ||
                reason == REASON_PAUSED,
            "%s waits for no reason", waiter->name);
    REQUIRE(is_timed == (waiter->until != 0) &&
                (!is_timed || waiter->until - snapshot->time >= loop.deadline - story.now),
            "%s does not say until when it waits", waiter->name);
    REQUIRE((is_logged || reason == REASON_MARKER) == (waiter->cause != NULL),
            "%s does not say what it waits for", waiter->name);
    REQUIRE(!is_logged || !waiter->id || lines_have_warned(waiter->cause),
            "%s is stuck, and the log does not say why", waiter->name);
    REQUIRE(reason_from_word(reason_word(reason)) == reason && reason_sentence(reason),
            "the reason of %s has no words", waiter->name);
}

void waits_check(const struct snapshot *snapshot)
{
    for (const struct queue_snapshot *queue = snapshot->queues;
         queue < snapshot->queues + snapshot->queue_count; queue++) {
        size_t blocked = 0, jobs = queue->waiting + queue->claimed;
        for (size_t i = 0; i < queue->waiter_count; i++) {
            check_waiter(&queue->waiters[i], snapshot);
            blocked += is_obstacle(queue->waiters[i].reason);
        }
        REQUIRE(queue->all_waiters && queue->waiter_count <= jobs &&
                    queue->blocked == (queue->config->problem ? jobs : blocked),
                "the counts of the queue '%s' do not add up", queue->config->name);
        REQUIRE(jobs > 0 || queue->oldest == 0, "the empty queue '%s' has an age",
                queue->config->name);
    }
}

/* When only time can bring more */

static const struct waiter *find_waiter(const struct queue_snapshot *queue,
                                        const struct upload *upload, const char *name)
{
    uint64_t id = ledger_is_claimed(upload) ? strtoull(upload->file->name, NULL, 10) : 0;
    for (size_t i = 0; i < queue->waiter_count; i++)
        if (queue->waiters[i].id == id && (id || strcmp(queue->waiters[i].name, name) == 0))
            return &queue->waiters[i];
    return NULL;
}

static bool is_behind(const struct upload *upload)
{
    ledger_each (other) {
        if (other != upload && ledger_is_claimed(other) && strcmp(other->name, upload->name) == 0 &&
            strcmp(other->queue, upload->queue) == 0)
            return true;
    }
    return false;
}

static bool has_control_file(const struct upload *upload)
{
    char name[16];
    snprintf(name, sizeof name, "%.1s.aria2", upload->name);
    return !upload->name[1] && disk_find(upload->folder, name);
}

static bool is_vouched_for(const struct upload *upload)
{
    const struct content *content = &upload->file->content;
    return ledger_needs_marker(upload) || !S_ISREG(upload->file->mode) ||
           (upload->rename_is_heard && !upload->disturbed && content->size > 0) ||
           ledger_is_complete(upload);
}

/* Its wait starts no sooner than the last event, and no later than the daemon's first chance to
 * look. */
static void check_time(const struct upload *upload, const struct waiter *waiter, int64_t until)
{
    const struct queue_config *config = &loop.config->queues->root;
    int64_t wait = waiter->reason == REASON_RESUME_WAIT ? config->resume_wait
                   : ledger_needs_marker(upload)        ? 0
                                                        : config->settle;
    if (waiter->reason == REASON_SETTLING && upload->file->content.size == 0 && wait < LEAST_SETTLE)
        wait = LEAST_SETTLE;
    /* A marker that an earlier claim has left behind costs one more try. */
    bool may_retry =
        ledger_needs_marker(upload) && (ledger.may_strand_markers || ledger.starts > 1);
    REQUIRE(until <= upload->seen_at + wait || may_retry, "%c waits for too long", LETTER(upload));
    REQUIRE(!upload->write_is_heard || !upload->open || upload->is_restamped ||
                waiter->reason == REASON_SETTLING,
            "%c is being written, and does not say so", LETTER(upload));
    REQUIRE(until >= upload->heard_at + wait, "%c does not wait for long enough", LETTER(upload));
    REQUIRE(upload->way != WAY_SUBMIT || upload->disturbed || story.clock_skew != 0,
            "%c was submitted, and waits", LETTER(upload));
    REQUIRE(waiter->reason == REASON_SETTLING || upload->open || !is_vouched_for(upload),
            "%c is known to be whole, and waits for its writer", LETTER(upload));
}

static void check_reason(const struct upload *upload, const struct waiter *waiter,
                         const struct snapshot *snapshot)
{
    enum reason reason = waiter->reason;
    /* If a marker's event is lost, it is looked for only once its queue is resumed. */
    bool may_miss_marker = operators_have_paused(upload);
    if (waiter->until && !waiter->id)
        check_time(upload, waiter, story.now + waiter->until - snapshot->time);
    REQUIRE(waiter->until || waiter->id ||
                (reason == REASON_WRITER        ? upload->open || !calls.has_leases
                 : reason == REASON_DOWNLOADING ? has_control_file(upload)
                 : reason == REASON_PAUSED
                     ? operators_have_paused(upload)
                     : (reason == REASON_MARKER || reason == REASON_CHECKSUM) &&
                           ledger_needs_marker(upload) && (!upload->vouched || may_miss_marker)),
            "%c waits as '%s', which is not so", LETTER(upload), reason_word(reason));
}

static void check_file(struct upload *upload, const struct snapshot *snapshot)
{
    struct label label = ledger_label(upload);
    const struct queue_snapshot *queue = find_queue(snapshot, label.queue);
    /* After a walk that was slow, the next one may be put off. */
    if (loop.has_stalled && !upload->heard_at)
        return;
    if (!upload->seen_at)
        upload->seen_at = story.now;
    if (!queue || !queue->served || queue->config->problem ||
        names_ignored(loop.config->settings->ignore, upload->name))
        return;
    struct path name = names_join(names_within_queue(upload->queue), upload->name);
    const struct waiter *waiter = find_waiter(queue, upload, name.text);
    if (waiter && upload->is_stale)
        return;
    REQUIRE(
        !operators_have_cancelled(upload) || is_behind(upload) ||
            (waiter && (waiter->reason == REASON_WRITER || waiter->reason == REASON_DOWNLOADING)),
        "%c is cancelled, and still waits", LETTER(upload));
    if (waiter)
        check_reason(upload, waiter, snapshot);
    else
        REQUIRE(is_behind(upload) || queue->blocked >= AUDIT_TINY_POSTPONED ||
                    (!upload->cancelled_by_id && (queue->paused || queue->held_back)) ||
                    (!label.queue[0] && operators_have_paused(upload)),
                "%c waits, and nothing is in its way", LETTER(upload));
    int64_t since = ledger_is_claimed(upload) ? snapshot->time : upload->file->changed / 1000000;
    REQUIRE(queue->oldest >= snapshot->time - since || !waiter || !waiter->until ||
                upload->file->links > 1 || upload->open,
            "the queue of %c is older than it says", LETTER(upload));
    if (waiter && !waiter->until)
        upload->seen_at = 0; /* Its wait starts when the obstacle is found to have gone. */
}

void waits_check_finished(const struct snapshot *snapshot)
{
    size_t stuck = 0;
    REQUIRE(reason_from_word(reason_word(REASON_QUEUED)) == REASON_QUEUED &&
                reason_from_word("") == REASON_PENDING,
            "a client would misread why a file waits");
    for (const struct queue_snapshot *queue = snapshot->queues;
         queue < snapshot->queues + snapshot->queue_count; queue++) {
        for (size_t i = 0; i < queue->waiter_count; i++)
            REQUIRE(!queue->waiters[i].until, "the daemon finishes, and %s only needs time",
                    queue->waiters[i].name);
        stuck += queue->blocked + queue->paused + queue->held_back;
    }
    struct core_stats stats = core_stats(loop.core);
    REQUIRE(stuck > 0 || stats.blocked > 0 || stats.waiting + stats.claimed == 0,
            "the daemon finishes, and nothing holds up its jobs");
}

void waits_check_idle(const struct snapshot *snapshot)
{
    if (!loop_is_calm())
        return;
    size_t claimed = 0;
    ledger_each (upload) {
        claimed += ledger_is_claimed(upload);
        if ((ledger_is_waiting(upload) && !upload->withdrawn) || ledger_is_claimed(upload))
            check_file(upload, snapshot);
    }
    REQUIRE(core_stats(loop.core).claimed >= claimed, "a claimed job is forgotten");
    for (size_t i = 0; i < snapshot->queue_count; i++)
        REQUIRE(snapshot->queues[i].oldest <= story.now + (story.clock_skew ? 90000000 : 0),
                "the queue '%s' is younger than it says", snapshot->queues[i].config->name);
}
