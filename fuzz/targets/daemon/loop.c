#include "loop.h"

#include "audit.h"
#include "batches.h"
#include "calls.h"
#include "controls.h"
#include "executors.h"
#include "expiries.h"
#include "ledger.h"
#include "lines.h"
#include "operators.h"
#include "scans.h"
#include "schedule.h"
#include "steps.h"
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
    bool is_folder;
} events[MAX_EVENTS];
static size_t event_count;

void loop_on_event(struct inode *folder, const char *name, enum file_event kind)
{
    waits_on_event(folder, name, kind);
    if (!folder->watched || loop.overflowed)
        return;
    const struct inode *inode = disk_find(folder, name);
    events[event_count++] = (struct event){folder, name, kind, inode && S_ISDIR(inode->mode)};
    loop.overflowed = event_count == MAX_EVENTS;
}

static int watch(void *context, int folder)
{
    (void)context;
    if (loop.lacks_watches && !calls_inode(folder)->watched &&
        strchr(ledger_path_of(calls_inode(folder)).text, '/')) {
        calls.failures++;
        return -ENOSPC;
    }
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
    batches_on_submit(batch);
    *thread = (struct thread){batch, SUBMITTED};
}

/* The spool finds this out by calls that are not simulated. */
static void find_read_only(struct scan *scan)
{
    const struct inode *folder = disk_walk(names_join(SPOOL_PATH "/in", scan->path).text);
    if (!folder || (folder->mode & S_IWUSR) || scan->problem)
        return;
    scan->problem = memory_string("it is read-only");
    calls.failures++;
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
    for (size_t i = 0; i < batch->scan_count; i++)
        find_read_only(&batch->scans[i]);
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

static void deliver_event(const struct event *event)
{
    struct path folder = ledger_path_of(event->folder);
    if (strcmp(event->folder->name, REQUESTS_FOLDER) == 0) {
        controls_on_event();
        core_request_event(loop.core);
    } else if (event->is_folder) {
        scans_on_folder_event(folder.text, event->name, event->kind);
        core_folder_event(loop.core, folder.text, event->name, event->kind);
    } else {
        core_file_event(loop.core, folder.text, event->name, event->kind);
    }
}

/* As on the real loop, a scan holds the events back, and they come just before it. */
static void deliver_events(void)
{
    if (loop_is_scanning())
        return;
    for (size_t i = 0; i < event_count; i++)
        deliver_event(&events[i]);
    if (loop.overflowed) {
        steps_lose_events();
        controls_on_event();
        scans_want_all();
        waits_on_events_lost();
    }
    if (loop.has_events && calls.failures == 0)
        operators_heard();
    event_count = 0;
    loop.overflowed = false;
}

static void collect_batches(void)
{
    for (struct thread *thread = threads; thread < threads + LOOP_THREADS; thread++) {
        if (thread->batch && thread->state == FINISHED) {
            core_batch_done(thread->batch);
            thread->batch = NULL;
        }
    }
}

void loop_turn(void)
{
    if (calls.dead)
        return;
    deliver_events();
    collect_batches();
    loop.now = story.now;
    batches_before_turn();
    schedule_before_turn();
    loop.deadline = core_run(loop.core, loop.now);
    lines_check();
    audit_core();
    batches_check();
    schedule_check();
    scans_check();
    controls_check();
    expiries_check();
}

size_t loop_number(const struct queue *queue)
{
    size_t number = 0;
    while (loop.queues[number] && loop.queues[number] != queue)
        number++;
    loop.queues[number] = queue;
    return number;
}

struct job *loop_job(const struct queue *queue, size_t index)
{
    for (enum job_state state = 0; state < JOB_STATE_COUNT; index -= queue_count(queue, state++))
        if (index < queue_count(queue, state))
            return queue_job(queue, state, index);
    return NULL;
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
    calls.dead = true;
    loop_run_batches();
    collect_batches();
    if (loop.core)
        core_free(loop.core);
    spool_close(loop.spool);
    REQUIRE(calls_open_count() == 0, "the daemon leaks a descriptor");
    loop_reset(loop.has_events);
    unwatch(disk_walk(SPOOL_PATH "/in"));
    unwatch(disk_walk(SPOOL_PATH "/work"));
    calls.dead = false;
}

void loop_reset(bool has_events)
{
    loop = (struct loop){.has_events = has_events};
    memset(threads, 0, sizeof threads);
    event_count = 0;
}
