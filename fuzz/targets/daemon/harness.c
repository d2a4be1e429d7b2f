/* One lifetime of a spool: the real core and the real spool code, on a simulated clock and disk.
 *
 * The input chooses each step: what producers and consumers do, when batches run and tasks end,
 * which calls fail, and when the daemon is reloaded, stopped, killed or loses power. Then the
 * faults stop, and every job must end. ledger.c has the promises. This file stands in for
 * daemon/loop/.
 *
 * A broken promise prints the lifetime's story. SPOOLD_STORY=1 prints that of any input. */
#include "calls.h"
#include "configs.h"
#include "core/snapshot.h"
#include "executors.h"
#include "ledger.h"
#include "operators.h"
#include "people.h"
#include "spool/recover.h"
#include "story.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define MAX_STEPS 48
#define MAX_TURNS 2000 /* Of the loop, with no time passing. */
#define MAX_EVENTS 1024
#define MAX_BATCHES 4

static struct machine {
    struct choices input;
    enum config_kind config;
    bool has_events;

    struct spool *spool;
    struct core *core; /* NULL while no daemon runs. */
    int64_t deadline;
    bool has_cluster, cut_is_due;
    bool keeps; /* It has had a `keep` since it was last configured. */

    struct {
        struct batch *batch;
        enum { SUBMITTED, RUNNING, FINISHED } state;
    } batches[MAX_BATCHES];

    struct event {
        const struct inode *folder;
        const char *name;
        enum file_event kind;
    } events[MAX_EVENTS];
    size_t event_count;
    bool overflowed;
    unsigned interruption;
} machine;

/* The loop */

static void on_disk_event(struct inode *folder, const char *name, enum file_event kind)
{
    if (!folder->watched || machine.overflowed)
        return;
    machine.events[machine.event_count++] = (struct event){folder, name, kind};
    machine.overflowed = machine.event_count == MAX_EVENTS;
}

static int watch(void *context, int folder)
{
    (void)context;
    calls_inode(folder)->watched = machine.has_events && !calls.dead;
    return machine.has_events ? 1 : -EMFILE;
}

static void submit(void *owner, struct batch *batch)
{
    (void)owner;
    size_t slot = 0;
    while (slot < MAX_BATCHES && machine.batches[slot].batch)
        slot++;
    REQUIRE(slot < MAX_BATCHES, "the core has more batches out than the daemon has threads");
    machine.batches[slot].batch = batch;
    machine.batches[slot].state = SUBMITTED;
}

static void run_batch(size_t slot)
{
    static unsigned serial;
    struct batch *batch = machine.batches[slot].batch;
    if (!batch || machine.batches[slot].state != SUBMITTED)
        return;
    unsigned outer = ledger.running, outer_batch = calls.batch, failures = calls.failures;
    bool outer_commits = ledger.committing;
    machine.batches[slot].state = RUNNING;
    calls.batch = ++serial | 1u << 31;
    ledger.running = outer ? outer : calls.batch;
    ledger.committing = batch->delivery_count > 0;
    batch_run(batch, machine.spool, watch, NULL);
    for (size_t i = 0; i < batch->delivery_count && !calls.dead && calls.failures == failures; i++)
        ledger_check_published(batch->deliveries[i]);
    machine.batches[slot].state = FINISHED;
    calls.batch = outer_batch;
    ledger.running = outer;
    ledger.committing = outer_commits;
    for (unsigned i = 0; i < ledger.count && !outer; i++)
        ledger.uploads[i].seen_in = 0;
}

static void deliver_events(void)
{
    for (size_t slot = 0; slot < MAX_BATCHES; slot++)
        if (machine.batches[slot].batch && batch_scans(machine.batches[slot].batch) &&
            machine.batches[slot].state != FINISHED)
            return;
    for (const struct event *event = machine.events; event < machine.events + machine.event_count;
         event++) {
        const struct inode *inode = disk_find(event->folder, event->name);
        if (strcmp(event->folder->name, REQUESTS_FOLDER) == 0)
            core_request_event(machine.core);
        else
            (inode && S_ISDIR(inode->mode) ? core_folder_event : core_file_event)(
                machine.core, ledger_path_of(event->folder).text, event->name, event->kind);
    }
    if (machine.overflowed)
        core_events_lost(machine.core);
    if (machine.has_events && calls.failures == 0)
        operators_heard();
    machine.event_count = 0;
    machine.overflowed = false;
}

static void collect_batches(void)
{
    for (size_t slot = 0; slot < MAX_BATCHES; slot++) {
        if (machine.batches[slot].batch && machine.batches[slot].state == FINISHED) {
            core_batch_done(machine.batches[slot].batch);
            machine.batches[slot].batch = NULL;
        }
    }
}

/* As on the real loop, the events that a scan has held back come just before it. */
static void turn(void)
{
    deliver_events();
    collect_batches();
    machine.deadline = core_run(machine.core, story.now);
}

static bool has_batches(void)
{
    for (size_t slot = 0; slot < MAX_BATCHES; slot++)
        if (machine.batches[slot].batch)
            return true;
    return false;
}

static void run_batches(void)
{
    for (size_t slot = 0; slot < MAX_BATCHES; slot++)
        run_batch(slot);
}

/* The daemon's life */

static void configure(enum config_kind kind)
{
    const struct config *config = config_get(machine.config = kind, ledger.waits, ledger.workflows);
    executors.local.capacity = settings_worker_limit(config->settings);
    executors.per_queue = (size_t)config->settings->workers;
    executors.limited = kind == CONFIG_RANKED ? queues_find(config->queues, "more")->solver : NULL;
    ledger.has_kept |= kind == CONFIG_RANKED;
    ledger.clock_is_knowable &= story.clock_skew == 0 || machine.keeps;
    machine.keeps = kind == CONFIG_RANKED;
    core_configure(machine.core, config->settings, config->queues);
}

static void unwatch(struct inode *in)
{
    for (struct entry *entry = in ? in->entries : NULL; entry; entry = entry->next)
        unwatch(entry->inode);
    if (in)
        in->watched = false;
}

/* However it has died, all its memory and descriptors must come back. */
static void bury(void)
{
    story.muted = calls.dead = true;
    run_batches();
    collect_batches();
    if (machine.core)
        core_free(machine.core);
    spool_close(machine.spool);
    REQUIRE(calls_open_count() == 0, "the daemon leaks a descriptor");
    machine.core = NULL;
    machine.spool = NULL;
    machine.event_count = 0;
    unwatch(disk_walk(SPOOL_PATH "/in"));
    unwatch(disk_walk(SPOOL_PATH "/work"));
    story.muted = calls.dead = machine.overflowed = machine.has_cluster = false;
    if (machine.cut_is_due) {
        disk_cut_power();
        people_lose_power();
        ledger_check_cut();
    }
    machine.cut_is_due = false;
}

static void start(enum config_kind kind)
{
    struct problem problem;
    struct delivery *left;
    size_t count;
    TELL("the daemon starts with config %u", kind);
    executors_reset();
    operators_heard();
    machine.keeps = false;
    calls.failures = 0;
    calls.batch = ++ledger.starts;
    ledger.untroubled = true;
    for (unsigned i = 0; i < ledger.count; i++)
        ledger.uploads[i].answered = false;

    machine.spool = spool_open(SPOOL_PATH, &problem);
    if (!machine.spool || !recover_jobs(machine.spool, &left, &count, &problem)) {
        REQUIRE(calls.failures > 0 || calls.dead, "%s", problem.text);
        TELL("    it fails: %s", problem.text);
        bury();
        return;
    }
    machine.core = core_new(&executors.local, submit, NULL);
    configure(kind);
    core_recover(machine.core, left, count);
    free(left);
    turn();
}

static void stop(void)
{
    TELL("the daemon is stopped");
    executors_leave_cluster();
    core_stop(machine.core);
    for (turn(); has_batches() && !calls.dead; turn())
        run_batches();
    if (!calls.dead)
        ledger_check_stop();
    calls.dead = true;
}

static void kill_daemon(bool by_power_cut)
{
    TELL(by_power_cut ? "the power is cut" : "the daemon is killed");
    calls.dead = true;
    calls.failures += ledger.running || !machine.core;
    machine.cut_is_due = by_power_cut;
}

/* Runs until only time can bring more. */
static void work(void)
{
    for (unsigned turns = 0; !calls.dead; turns++) {
        REQUIRE(turns < MAX_TURNS, "the daemon spins");
        turn();
        if (!has_batches() && executors.batch_count == 0 && machine.deadline > story.now &&
            machine.event_count == 0 && !machine.overflowed)
            break;
        run_batches();
        while (executors.batch_count > 0 && !calls.dead)
            executors_step(0, EXECUTOR_WORKS);
    }
}

static void work_until(int64_t time)
{
    for (work(); !calls.dead && story.now < time; work())
        people_wait(machine.deadline < time ? machine.deadline : time);
}

/* Every outcome is counted once, though a queue that has gone takes its totals along. */
static void check_totals(const struct snapshot *snapshot, struct core_stats stats)
{
    uint64_t solved = 0, all = 0, errors = 0;
    for (size_t i = 0; i < snapshot->queue_count; i++) {
        const struct totals *totals = snapshot->queues[i].totals;
        solved += totals->verdicts[VERDICT_SOLVED];
        all += totals->failed_before_restart;
        for (enum verdict verdict = 0; verdict < VERDICT_COUNT; verdict++)
            all += totals->verdicts[verdict];
    }
    for (size_t i = 0; i < SNAPSHOT_ERRORS; i++)
        errors += snapshot->errors[i].id != 0;
    REQUIRE(ledger.untroubled ? solved == stats.solved && all - solved == stats.failed
                              : solved <= stats.solved && all - solved <= stats.failed,
            "the queues' totals and the core's differ");
    REQUIRE(errors <= stats.failed && stats.solved + stats.failed <= ledger.count,
            "more outcomes are counted than there were");
}

/* A file that waits can always say why. */
static void check_snapshot(void)
{
    struct snapshot snapshot = snapshot_take(machine.core, wall_clock() / 1000000);
    struct core_stats stats = core_stats(machine.core);
    check_totals(&snapshot, stats);
    for (const struct queue_snapshot *queue = snapshot.queues;
         queue < snapshot.queues + snapshot.queue_count; queue++) {
        stats.waiting -= queue->waiting;
        stats.claimed -= queue->claimed;
        REQUIRE(queue->all_waiters && queue->blocked <= queue->waiting + queue->claimed &&
                    queue->waiter_count <= queue->waiting + queue->claimed,
                "the counts of the queue '%s' do not add up", queue->config->name);
        for (size_t i = 0; i < queue->waiter_count; i++)
            REQUIRE(queue->waiters[i].reason != REASON_QUEUED &&
                        (queue->waiters[i].reason != REASON_STUCK || queue->waiters[i].cause),
                    "%s waits for no reason", queue->waiters[i].name);
    }
    REQUIRE(stats.waiting == 0 && stats.claimed == 0, "the snapshot and the stats differ");
    snapshot_free(&snapshot);
}

/* A reader's calls are not the daemon's, and do not fail. */
static void check_history(void)
{
    unsigned countdown = calls.countdown;
    calls.countdown = 0;
    operators_check_history(machine.spool);
    calls.countdown = countdown;
}

/* The steps */

enum { FAIL, FAIL_FALSELY, KILL, CUT, PEOPLE, OTHER_THREAD, INTERRUPTION_COUNT };

static enum mishap interrupt(void)
{
    if (machine.interruption <= FAIL_FALSELY) {
        TELL("it fails");
        return machine.interruption == FAIL ? MISHAP_FAILURE : MISHAP_FALSE_FAILURE;
    }
    if (machine.interruption <= CUT)
        kill_daemon(machine.interruption == CUT);
    else if (machine.interruption == PEOPLE && choose(4) == 3)
        operators_act();
    else if (machine.interruption == PEOPLE)
        people_act(true);
    else if (calls.locks == 0)
        run_batches();
    return MISHAP_NONE;
}

static void arm(void)
{
    unsigned choice = choose(CALL_KIND_COUNT * INTERRUPTION_COUNT);
    machine.interruption = choice % INTERRUPTION_COUNT;
    calls.counted = choice / INTERRUPTION_COUNT;
    calls.countdown = 1 + choose(calls.counted == CALL_ANY ? 256 : 16);
}

static int64_t choose_time(void)
{
    static const int64_t times[] = {1, 30, 99, 101, 700, 1600, 2100};
    return story.now + times[choose(COUNT_OF(times))];
}

static void disturb_machine(void)
{
    unsigned choice = choose(7);
    if (choice == 0) {
        calls.full = !calls.full;
        TELL("the disk is %s", calls.full ? "full" : "no longer full");
    } else if (choice == 1) {
        TELL("the clock is set back an hour");
        story.clock_skew -= 3600000;
        ledger.clock_is_knowable &= story.clock_skew == -3600000;
    } else if (choice == 2 && ledger.events_are_unreliable && machine.has_events) {
        TELL("events are lost");
        machine.overflowed = true;
    } else if (choice == 3) {
        executors.failing_starts = 1 + choose(4);
    } else if (choice == 4) {
        TELL("the disk is slow, or the daemon stalls");
        people_wait(choose_time());
    } else if (choice == 6 && story.clock_skew == 0) {
        TELL("the clock is set a day ahead");
        story.clock_skew += 86400000;
        ledger.clock_is_knowable &= machine.keeps && !has_batches();
    } else if (!machine.core) {
        kill_daemon(true);
    }
}

static void operate(void)
{
    unsigned choice = choose(5 + CONFIG_KIND_COUNT);
    if (choice == 0) {
        stop();
    } else if (choice <= 2) {
        kill_daemon(choice == 2);
    } else if (choice == 3) {
        check_snapshot();
        check_history();
        core_finish(machine.core);
    } else if (choice == 4) {
        executors_leave_cluster();
        machine.has_cluster = !machine.has_cluster;
        executors.remote_is_choosy = choose(2);
        TELL("the cluster %s", machine.has_cluster ? "comes" : "goes");
        core_set_remote(machine.core, machine.has_cluster ? &executors.remote : NULL);
    } else {
        TELL("the daemon reloads config %u", choice - 5);
        ledger.untroubled = false;
        configure(choice - 5);
    }
}

static void step(unsigned choice)
{
    if (choice == 3)
        operators_act();
    else if (choice < 3)
        people_act(false);
    else if (choice == 4)
        arm();
    else if (choice == 5)
        disturb_machine();
    else if (!machine.core)
        start(choose(CONFIG_KIND_COUNT));
    else if (choice == 6)
        operate();
    else if (choice <= 8)
        work_until(choose_time());
    else if (choice <= 11)
        run_batch(choice - 9);
    else if (choice == 12 && executors.batch_count > 0)
        executors_step(choose((unsigned)executors.batch_count), choose(EXECUTOR_MISHAP_COUNT));
    else if (choice >= 13)
        run_batches();

    if (machine.core && !calls.dead && choice >= 6 && choice != 15)
        turn();
    if (machine.core && !calls.dead && choice >= 6 && choice != 15 && !has_batches() &&
        calls.failures == 0)
        executors_check_waiting();
    if (calls.dead)
        bury();
}

/* The end */

/* No back-off is longer than the trouble that caused it, and no rest from scans three times as
 * long. Only an event that never came, or a scan that failed, leaves a file to the next `rescan`.
 */
static void await_jobs(const char *except)
{
    int64_t rescan = config_get(machine.config, ledger.waits, ledger.workflows)->settings->rescan;
    int64_t limit = 4 * story.now + 10000 + (rescan < 10000 ? 2 * rescan : 0);
    for (work(); !ledger_is_done(except); work()) {
        REQUIRE(machine.deadline < limit, "the faults have stopped, and a job does not end");
        people_wait(machine.deadline);
    }
}

static void recover_and_finish(void)
{
    TELL("the faults stop");
    calls.countdown = executors.failing_starts = 0;
    calls.full = false;
    people_finish();
    operators_finish();
    bool may_keep = machine.config == CONFIG_USUAL || machine.config == CONFIG_SINGLE ||
                    machine.config == CONFIG_RANKED ||
                    (machine.config == CONFIG_NO_RESCANS && machine.has_events &&
                     ledger.untroubled && calls.failures == 0);
    if (!machine.core) {
        start(CONFIG_USUAL);
    } else if (!may_keep) {
        ledger.untroubled = false;
        configure(CONFIG_USUAL);
    }

    if (choose(4) == 3) {
        TELL("but for the queue 'more', whose results cannot be written");
        calls.broken_folder = disk_walk(SPOOL_PATH "/work/jobs/more");
        await_jobs("more");
        calls.broken_folder = NULL;
    }
    await_jobs(NULL);
    for (enum core_progress progress; (progress = core_finish(machine.core)) != CORE_FINISHED;
         work())
        if (progress == CORE_WORKING)
            people_wait(machine.deadline);
    check_snapshot();
    check_history();
    struct core_stats stats = core_stats(machine.core);
    REQUIRE(stats.waiting + stats.claimed == 0, "the core's counts do not return to 0");
    stop();
    bury();
    ledger_check_end();
}

static void make_spool(void)
{
    static const char *const areas[] = {"in", "out", "done", "failed", "jobs"};
    static const char *const queues[] = {"one", "two", "more"};
    struct inode *spool = disk_create(disk.top, basename(SPOOL_PATH), S_IFDIR | 0750);
    struct inode *work = disk_create(spool, "work", S_IFDIR | 02750);
    disk_append(disk_create(work, "format", S_IFREG | 0640), "1\n", 2);
    for (size_t i = 0; i < COUNT_OF(areas); i++) {
        mode_t mode = S_IFDIR | (i < 2 ? 02770 : 02750);
        struct inode *area = disk_create(i == 4 ? work : spool, areas[i], mode);
        for (size_t k = 0; k < COUNT_OF(queues); k++)
            disk_create(area, queues[k], mode);
    }
    disk_store_all();
}

static void live(void)
{
    struct choices input = machine.input;
    size_t references = config_references();
    story.choices = machine.input;
    story.now = 1;
    story.clock_skew = 0;
    story.muted = false;
    memset(&machine, 0, offsetof(struct machine, events));
    machine.input = input;
    machine.event_count = machine.overflowed = 0;
    memset(&ledger, 0, sizeof ledger);
    ledger.clock_is_knowable = true;
    operators_reset();
    calls_reset();
    calls.interrupt = interrupt;

    unsigned world = choose(256);
    disk_reset(world % DISK_KIND_COUNT);
    disk.event = on_disk_event;
    ledger.waits = !(world & 4);
    calls.has_leases = (world & 24) != 24;
    calls.has_noreplace = !(world & 32);
    machine.has_events = (world & 192) != 192;
    ledger.events_are_unreliable = world & 128;
    TELL("disk %u; waits: %d, leases: %d, RENAME_NOREPLACE: %d, events: %d", disk.kind,
         ledger.waits, calls.has_leases, calls.has_noreplace, machine.has_events);

    /* Mostly, the story starts with a daemon that is running on a spool of the first release. */
    unsigned beginning = choose(16);
    ledger.workflows = beginning & 8;
    if (beginning % 8 < 7) {
        make_spool();
        start(CONFIG_USUAL);
        work();
    }
    for (unsigned steps = 0; steps < MAX_STEPS && story.choices.size > 0; steps++)
        step(choose(16));
    recover_and_finish();
    REQUIRE(config_references() == references, "the core keeps a config");
}

static void retell(void)
{
    story.telling = true;
    live();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    story.retell = retell;
    story.telling = getenv("SPOOLD_STORY") != NULL;
    machine.input = (struct choices){data, size};
    live();
    return 0;
}
