#include "loop.h"

#include "audit.h"
#include "calls.h"
#include "executors.h"
#include "ledger.h"
#include "operators.h"
#include "reports.h"
#include "story.h"
#include "waits.h"

#include <errno.h>
#include <string.h>

#define MAX_EVENTS 1024

struct loop loop;

static struct thread {
    struct batch *batch;
    enum { SUBMITTED, RUNNING, FINISHED } state;
} threads[LOOP_THREADS];

static struct event {
    const struct inode *folder;
    const char *name;
    enum file_event kind;
} events[MAX_EVENTS];
static size_t event_count;

void loop_on_event(struct inode *folder, const char *name, enum file_event kind)
{
    waits_on_event(folder, name, kind);
    if (!folder->watched || loop.overflowed)
        return;
    events[event_count++] = (struct event){folder, name, kind};
    loop.overflowed = event_count == MAX_EVENTS;
}

static int watch(void *context, int folder)
{
    (void)context;
    calls_inode(folder)->watched = loop.has_events && !calls.dead;
    return loop.has_events ? 1 : -EMFILE;
}

void loop_submit(void *owner, struct batch *batch)
{
    (void)owner;
    struct thread *thread = threads;
    while (thread < threads + LOOP_THREADS && thread->batch)
        thread++;
    REQUIRE(thread < threads + LOOP_THREADS,
            "the core has more batches out than the daemon has threads");
    audit_batch(batch);
    *thread = (struct thread){batch, SUBMITTED};
}

void loop_run_batch(size_t thread)
{
    static unsigned serial;
    struct batch *batch = threads[thread].batch;
    if (!batch || threads[thread].state != SUBMITTED)
        return;
    unsigned outer = ledger.running, outer_batch = calls.batch, failures = calls.failures;
    bool outer_commits = ledger.committing;
    threads[thread].state = RUNNING;
    calls.batch = ++serial | 1u << 31;
    ledger.running = outer ? outer : calls.batch;
    ledger.committing = batch->delivery_count > 0;
    batch_run(batch, loop.spool, watch, NULL);
    for (size_t i = 0; i < batch->delivery_count && !calls.dead && calls.failures == failures; i++)
        ledger_check_published(batch->deliveries[i]);
    if (batch->requests.finished.count > 0 && !calls.dead && calls.failures == 0)
        operators_check_removed();
    threads[thread].state = FINISHED;
    calls.batch = outer_batch;
    ledger.running = outer;
    ledger.committing = outer_commits;
    for (unsigned i = 0; i < ledger.count && !outer; i++)
        ledger.uploads[i].seen_in = 0;
}

void loop_run_batches(void)
{
    for (size_t thread = 0; thread < LOOP_THREADS; thread++)
        loop_run_batch(thread);
}

bool loop_has_batches(void)
{
    for (size_t thread = 0; thread < LOOP_THREADS; thread++)
        if (threads[thread].batch)
            return true;
    return false;
}

bool loop_is_scanning(void)
{
    for (const struct thread *thread = threads; thread < threads + LOOP_THREADS; thread++)
        if (thread->batch && batch_scans(thread->batch) && thread->state != FINISHED)
            return true;
    return false;
}

/* As on the real loop, a scan holds the events back, and they come just before it. */
static void deliver_events(void)
{
    if (loop_is_scanning())
        return;
    for (const struct event *event = events; event < events + event_count; event++) {
        const struct inode *inode = disk_find(event->folder, event->name);
        if (strcmp(event->folder->name, REQUESTS_FOLDER) == 0)
            core_request_event(loop.core);
        else
            (inode && S_ISDIR(inode->mode) ? core_folder_event : core_file_event)(
                loop.core, ledger_path_of(event->folder).text, event->name, event->kind);
    }
    if (loop.overflowed) {
        core_events_lost(loop.core);
        waits_on_events_lost();
    }
    if (loop.has_events && calls.failures == 0)
        operators_heard();
    event_count = 0;
    loop.overflowed = false;
}

/* Returns whether any was short of descriptors. */
static bool collect_batches(void)
{
    bool is_short = false;
    for (struct thread *thread = threads; thread < threads + LOOP_THREADS; thread++) {
        if (!thread->batch || thread->state != FINISHED)
            continue;
        const struct batch *batch = thread->batch;
        for (size_t i = 0; i < batch->scan_count; i++) {
            audit_on_scan(&batch->scans[i]);
            waits_on_scan(&batch->scans[i]);
        }
        for (size_t i = 0; i < batch->check_count; i++)
            is_short |=
                batch->checks[i].finding == FOUND_ERROR && batch->checks[i].error == -EMFILE;
        for (size_t i = 0; i < batch->delivery_count; i++) {
            is_short |=
                batch->deliveries[i]->step != STEP_DONE && batch->deliveries[i]->error == -EMFILE;
            reports_on_delivery(batch->deliveries[i]);
        }
        core_batch_done(thread->batch);
        thread->batch = NULL;
    }
    return is_short;
}

void loop_turn(void)
{
    deliver_events();
    bool is_short = collect_batches();
    executors.shrinks = 0;
    loop.deadline = core_run(loop.core, story.now);
    REQUIRE(is_short || executors.shrinks == 0, "idle workers are ended for nothing");
    loop.is_short = (loop.is_short || is_short) && executors.shrinks == 0;
}

bool loop_is_idle(void)
{
    return !loop_has_batches() && executors.batch_count == 0 && loop.deadline > story.now &&
           event_count == 0 && !loop.overflowed;
}

bool loop_is_calm(void)
{
    return loop.has_events && calls.failures == 0 && !executors.have_failed;
}

static void unwatch(struct inode *in)
{
    for (struct entry *entry = in ? in->entries : NULL; entry; entry = entry->next)
        unwatch(entry->inode);
    if (in)
        in->watched = false;
}

void loop_close(void)
{
    story.muted = calls.dead = true;
    loop_run_batches();
    collect_batches();
    if (loop.core)
        core_free(loop.core);
    spool_close(loop.spool);
    REQUIRE(calls_open_count() == 0, "the daemon leaks a descriptor");
    loop_reset(loop.has_events);
    unwatch(disk_walk(SPOOL_PATH "/in"));
    unwatch(disk_walk(SPOOL_PATH "/work"));
    story.muted = calls.dead = false;
}

void loop_reset(bool has_events)
{
    loop = (struct loop){.has_events = has_events};
    memset(threads, 0, sizeof threads);
    event_count = 0;
}
