/* One lifetime of a spool: the real core and the real spool code, on a simulated clock and disk.
 *
 * The input chooses each step: what producers and consumers do, when batches run and tasks end,
 * which calls fail, and when the daemon is reloaded, stopped, killed or loses power. Then the
 * faults stop, and every job must end. ledger.c has the promises. Other files
 * check what the daemon says and decides on the way.
 *
 * A broken promise prints the lifetime's story. SPOOLD_STORY=1 prints that of any input. */
#include "audit.h"
#include "calls.h"
#include "configs.h"
#include "controls.h"
#include "executors.h"
#include "expiries.h"
#include "ledger.h"
#include "lines.h"
#include "loop.h"
#include "operators.h"
#include "people.h"
#include "places.h"
#include "reports.h"
#include "scans.h"
#include "schedule.h"
#include "spool/recover.h"
#include "status.h"
#include "steps.h"
#include "story.h"
#include "waits.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define MAX_STEPS 48
#define MAX_TURNS 2000 /* Of the loop, with no time passing. */

static struct machine {
    struct choices input;
    enum config_kind config;
    bool has_tiny_budgets, has_cluster, cut_is_due;
    bool keeps; /* It has had a `keep` since it was last configured. */
    unsigned interruption;
} machine;

/* The daemon's life */

static void check(bool is_idle)
{
    struct snapshot snapshot = snapshot_take(loop.core, wall_clock() / 1000000);
    status_check(&snapshot);
    reports_check(&snapshot);
    waits_check(&snapshot);
    if (is_idle && loop_is_calm()) {
        waits_check_idle(&snapshot);
        operators_check_idle(&snapshot);
    }
    snapshot_free(&snapshot);
}

static void configure(enum config_kind kind)
{
    if (machine.config == CONFIG_FEWER || machine.config == CONFIG_BROKEN)
        waits_forget();
    const struct config *config = config_get(machine.config = kind, ledger.waits, ledger.workflows);
    loop.config = config;
    ledger.has_had_cause |= kind == CONFIG_FEWER || kind == CONFIG_BROKEN;
    executors.local.capacity = settings_worker_limit(config->settings);
    executors.per_queue = (size_t)config->settings->workers;
    executors.limited = kind == CONFIG_RANKED ? queues_find(config->queues, "m")->solver : NULL;
    ledger.has_lacked_a_queue |= ledger.has_had_cause;
    ledger.has_kept |= kind == CONFIG_RANKED;
    ledger.clock_is_knowable &= story.clock_skew == 0 || machine.keeps;
    machine.keeps = kind == CONFIG_RANKED;
    core_configure(loop.core, config->settings, config->queues);
    controls_want_scan();
    scans_on_settings();
    for (size_t i = 0; i < loop.core->queue_count; i++)
        expiries_restart(loop.core->queues[i]);
}

static void bury(void)
{
    loop_close();
    machine.has_cluster = false;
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
    ledger.has_had_cause = false;
    waits_forget();
    lines_reset();
    for (unsigned i = 0; i < ledger.count; i++)
        ledger.uploads[i].answered = false;

    loop.spool = spool_open(SPOOL_PATH, &problem);
    if (!loop.spool || !recover_jobs(loop.spool, &left, &count, &problem)) {
        REQUIRE(calls.failures > 0 || calls.dead, "%s", problem.text);
        TELL("    it fails: %s", problem.text);
        bury();
        return;
    }
    ledger_check_recovered();
    loop.core = core_new(&executors.local, loop_submit, NULL, story.now);
    loop.now = story.now;
    audit_begin(loop.core, machine.has_tiny_budgets);
    controls_reset();
    expiries_reset();
    places_reset();
    scans_reset();
    schedule_reset();
    steps_reset();
    reports_begin(left, count);
    configure(kind);
    core_recover(loop.core, left, count);
    if (count > 0)
        lines_expect(LEVEL_NOTICE, "unfinished jobs to take up again: %zu", count);
    free(left);
    loop_turn();
}

static void stop(void)
{
    TELL("the daemon is stopped");
    executors_leave_cluster();
    core_stop(loop.core);
    loop.stopped = true;
    for (loop_turn(); loop_has_batches() && !calls.dead; loop_turn())
        loop_run_batches();
    if (!calls.dead)
        ledger_check_stop();
    calls.dead = true;
}

static void kill_daemon(bool by_power_cut)
{
    TELL(by_power_cut ? "the power is cut" : "the daemon is killed");
    calls.dead = true;
    calls.failures += ledger.running || !loop.core;
    machine.cut_is_due = by_power_cut;
}

/* Runs until only time can bring more. */
static void work(void)
{
    for (unsigned turns = 0; !calls.dead; turns++) {
        REQUIRE(turns < MAX_TURNS, "the daemon spins");
        loop_turn();
        if (loop_is_idle()) {
            check(true);
            break;
        }
        loop_run_batches();
        while (executors.batch_count > 0 && !calls.dead)
            executors_step(0, EXECUTOR_WORKS);
    }
}

static void work_until(int64_t time)
{
    for (work(); !calls.dead && story.now < time; work())
        people_wait(loop.deadline < time ? loop.deadline : time);
}

/* As with --once. However much is blocked, it must come to an end. */
static void finish(void)
{
    int64_t limit = 4 * story.now + 60000;
    for (work(); !calls.dead; work()) {
        enum core_progress progress = status_finish();
        if (progress == CORE_FINISHED) {
            struct snapshot snapshot = snapshot_take(loop.core, wall_clock() / 1000000);
            waits_check_finished(&snapshot);
            snapshot_free(&snapshot);
            return;
        }
        lines_allow_repeats();
        REQUIRE(progress == CORE_MAKING_SURE || loop.deadline < limit,
                "the daemon does not finish");
        if (progress == CORE_WORKING)
            people_wait(loop.deadline);
    }
}

/* A reader's calls are not the daemon's, and do not fail. */
static void check_history(void)
{
    unsigned countdown = calls.countdown;
    calls.countdown = 0;
    operators_check_history(loop.spool);
    calls.countdown = countdown;
}

/* The steps */

enum { FAIL, FAIL_FALSELY, KILL, CUT, PEOPLE, OTHER_THREAD, INTERRUPTION_COUNT };

static enum mishap interrupt(void)
{
    lines_allow_repeats();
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
        loop_run_batches();
    return MISHAP_NONE;
}

static void arm(void)
{
    static const int errors[] = {EIO, EIO, EIO, EMFILE, ENFILE, EDQUOT, EROFS, ENOSPC};
    unsigned choice = choose(CALL_KIND_COUNT * INTERRUPTION_COUNT);
    machine.interruption = choice % INTERRUPTION_COUNT;
    calls.counted = choice / INTERRUPTION_COUNT;
    if (machine.interruption == FAIL)
        calls.error = errors[choose(story.is_varied ? COUNT_OF(errors) : 4)];
    calls.countdown = 1 + choose(calls.counted == CALL_ANY ? 256 : 16);
}

static int64_t choose_time(void)
{
    static const int64_t times[] = {1,  30, 99, 101, 700,  1600, 2100,
                                    19, 20, 25, 100, 1500, 5000, 11000};
    return story.now + times[choose(story.is_varied ? COUNT_OF(times) : 7)];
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
    } else if (choice == 2 && ledger.events_are_unreliable && loop.has_events) {
        TELL("events are lost");
        loop.overflowed = true;
    } else if (choice == 3) {
        executors.failing_starts = 1 + choose(story.is_varied ? 16 : 4);
        executors.plugins_are_gone = story.is_varied && choose(2);
    } else if (choice == 4) {
        TELL("the disk is slow, or the daemon stalls");
        loop.has_stalled |= loop_has_batches();
        people_wait(choose_time());
    } else if (choice == 6 && story.clock_skew == 0) {
        TELL("the clock is set a day ahead");
        story.clock_skew += 86400000;
        ledger.clock_is_knowable &= machine.keeps && !ledger.has_paused && !loop_has_batches();
    } else if (!loop.core) {
        kill_daemon(true);
    } else if (story.is_varied) {
        TELL("the daemon runs out of watches");
        loop.lacks_watches = true;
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
        check_history();
        if (choose(2))
            finish();
        else
            REQUIRE(status_finish() != CORE_FINISHED ||
                        (executors.batch_count == 0 && !loop_is_scanning()) || !loop_is_calm(),
                    "the daemon finishes while it has work in hand");
    } else if (choice == 4) {
        executors_leave_cluster();
        machine.has_cluster = !machine.has_cluster;
        executors.remote_is_choosy = choose(2);
        executors.remote_lacks_one = story.is_varied && choose(2);
        TELL("the cluster %s", machine.has_cluster ? "comes" : "goes");
        core_set_remote(loop.core, machine.has_cluster ? &executors.remote : NULL);
    } else {
        TELL("the daemon reloads config %u", choice - 5);
        ledger.untroubled = false;
        configure(choice - 5);
    }
}

static void step(unsigned choice)
{
    lines_allow_repeats();
    if (choice == 3)
        operators_act();
    else if (choice < 3)
        people_act(false);
    else if (choice == 4)
        arm();
    else if (choice == 5)
        disturb_machine();
    else if (!loop.core)
        start(choose(CONFIG_KIND_COUNT));
    else if (choice == 6)
        operate();
    else if (choice <= 8)
        work_until(choose_time());
    else if (choice <= 11)
        loop_run_batch(choice - 9);
    else if (choice == 12 && executors.batch_count > 0)
        executors_step(choose((unsigned)executors.batch_count), choose(EXECUTOR_MISHAP_COUNT));
    else if (choice >= 13)
        loop_run_batches();

    if (loop.core && !calls.dead && choice >= 6 && choice != 15) {
        loop_turn();
        check(false);
        if (!loop_has_batches() && calls.failures == 0)
            executors_check_waiting();
    }
    if (calls.dead)
        bury();
}

/* The end */

static bool has_jobs(void)
{
    struct core_stats stats = core_stats(loop.core);
    return stats.waiting + stats.claimed > 0;
}

/* No back-off is longer than the trouble that caused it, and no rest from scans three times as
 * long. Only an event that never came, or a scan that failed, leaves a file to the next `rescan`.
 */
static void await_jobs(const char *except)
{
    int64_t rescan = loop.config->settings->rescan;
    int64_t limit = 4 * story.now + 10000 + (rescan < 10000 ? 2 * rescan : 0);
    for (work(); !ledger_is_done(except) || (!except && has_jobs()); work()) {
        REQUIRE(loop.deadline < limit, "the faults have stopped, and a job does not end");
        people_wait(loop.deadline);
    }
}

static void recover_and_finish(void)
{
    TELL("the faults stop");
    lines_allow_repeats();
    calls.countdown = executors.failing_starts = 0;
    calls.full = loop.lacks_watches = false;
    people_finish();
    operators_finish();
    bool may_keep = machine.config == CONFIG_USUAL || machine.config == CONFIG_SINGLE ||
                    machine.config == CONFIG_RANKED ||
                    (machine.config == CONFIG_NO_RESCANS && loop.has_events && ledger.untroubled &&
                     calls.failures == 0);
    if (!loop.core) {
        start(CONFIG_USUAL);
    } else if (!may_keep) {
        ledger.untroubled = false;
        configure(CONFIG_USUAL);
    }

    if (choose(4) == 3) {
        TELL("but for the queue 'm', whose results cannot be written");
        calls.broken_folder = disk_walk(SPOOL_PATH "/work/jobs/m");
        await_jobs("m");
        calls.broken_folder = NULL;
    }
    await_jobs(NULL);
    finish();
    if (machine.keeps && loop_is_calm() && story.clock_skew == 0) {
        work_until(story.now + KEEP + KEEP / 2);
        ledger_check_expired();
    }
    check_history();
    REQUIRE(!has_jobs(), "the core's counts do not return to 0");
    stop();
    bury();
    ledger_check_end();
}

static void make_spool(void)
{
    static const char *const areas[] = {"in", "out", "done", "failed", "jobs"};
    static const char *const queues[] = {"one", "t", "m"};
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
    size_t references = config_references();
    story.choices = machine.input;
    story.now = 1;
    story.clock_skew = 0;
    machine = (struct machine){.input = story.choices};
    memset(&ledger, 0, sizeof ledger);
    ledger.clock_is_knowable = true;
    operators_reset();
    calls_reset();
    calls.interrupt = interrupt;

    unsigned world = choose(256);
    disk_reset(world % DISK_KIND_COUNT);
    disk.event = loop_on_event;
    ledger.waits = !(world & 4);
    calls.has_leases = (world & 24) != 24;
    calls.has_noreplace = !(world & 32);
    loop_reset((world & 192) != 192);
    ledger.events_are_unreliable = world & 128;
    TELL("disk %u; waits: %d, leases: %d, RENAME_NOREPLACE: %d, events: %d", disk.kind,
         ledger.waits, calls.has_leases, calls.has_noreplace, loop.has_events);

    /* Mostly, the story starts with a daemon that is running on a spool of the first release. */
    unsigned beginning = choose(256);
    story.is_varied = beginning & 32;
    if (beginning & 8)
        ledger.workflows = beginning >= 192 ? WORKFLOWS_PLAIN : WORKFLOWS_DIGESTS;
    machine.has_tiny_budgets = beginning & 16;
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
