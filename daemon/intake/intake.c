#include "intake/intake.h"

#include "base/io.h"
#include "base/log.h"
#include "intake/inbox.h"

#include <errno.h>
#include <string.h>

/* After a slow scan the next one waits, so that scans get only a share of the time. Otherwise a
 * folder that takes longer than `rescan` to list would be listed for ever, and never served. */
#define SLOW_SCAN 20 /* ms */
#define REST_PER_SCAN 3
#define LONGEST_REST 30000 /* ms */

struct intake {
    uv_idle_t planner;
    uv_timer_t timer;
    struct watch watch;
    struct spool *spool;
    const struct intake_client *client;
    void *context;
    char *ignore;
    struct list inboxes; /* In the order of their turns. */

    /* One round at a time: so a scan never reports a file that a claim has just taken. */
    uv_work_t work;
    struct round round;
    struct inbox *busy;
    int64_t busy_since, no_scan_until;

    bool stopped;
    bool warned_of_leases, warned_of_events;
};

static void plan(uv_idle_t *planner);

void intake_wake(struct intake *intake)
{
    if (!intake->stopped && !intake->busy)
        uv_idle_start(&intake->planner, plan);
}

static struct inbox *inbox_at(struct list *link)
{
    return CONTAINER_OF(link, struct inbox, link);
}

static struct inbox *find_inbox(const struct intake *intake, const char *queue)
{
    list_each (link, &intake->inboxes)
        if (strcmp(inbox_at(link)->queue, queue) == 0)
            return inbox_at(link);
    return NULL;
}

static struct inbox *find_or_add_inbox(struct intake *intake, const char *queue)
{
    struct inbox *inbox = find_inbox(intake, queue);
    if (!inbox) {
        inbox = inbox_new(queue);
        list_append(&intake->inboxes, &inbox->link);
    }
    return inbox;
}

static struct inbox *find_watched(const struct intake *intake, int id)
{
    list_each (link, &intake->inboxes)
        if (inbox_at(link)->watch_id == id)
            return inbox_at(link);
    return NULL;
}

static void on_file(void *owner, int id, const char *name, enum sign sign)
{
    struct intake *intake = owner;
    struct inbox *inbox = find_watched(intake, id);
    if (inbox && inbox->open) {
        inbox_notice(inbox, intake->ignore, name, sign);
        intake_wake(intake);
    }
}

static void on_folder(void *owner, int id, const char *name)
{
    struct intake *intake = owner;
    const struct inbox *parent = find_watched(intake, id);
    struct inbox *inbox = parent && !parent->queue[0] ? find_inbox(intake, name) : NULL;
    if (inbox) {
        inbox->wants_scan = true;
        intake_wake(intake);
    }
}

static void on_overflow(void *owner)
{
    struct intake *intake = owner;
    list_each (link, &intake->inboxes) {
        arrivals_doubt_signs(&inbox_at(link)->arrivals);
        inbox_at(link)->wants_scan = true;
    }
    intake_wake(intake);
}

static void rewatch(struct intake *intake, struct inbox *inbox, int id)
{
    if (id == inbox->watch_id)
        return;
    struct inbox *other = id > 0 ? find_watched(intake, id) : NULL;
    if (other)
        other->watch_id = 0; /* Its folder was renamed to this one. */
    if (inbox->watch_id > 0)
        watch_remove(&intake->watch, inbox->watch_id);
    inbox->watch_id = id;
    if (id < 0 && id != -ENOENT && !intake->round.error && !intake->warned_of_events) {
        log_warning("cannot watch in/%s: %s; its files are found only every 'rescan'", inbox->queue,
                    id == -ENOSPC ? "too many inotify watches" : strerror(-id));
        intake->warned_of_events = true;
    }
}

static void hand_over(struct intake *intake, const struct round *round)
{
    for (size_t i = 0; i < round->count; i++) {
        const struct sighting *sighting = &round->sightings[i];
        if (sighting->unleased && !intake->warned_of_leases) {
            log_warning("cannot ask whether in/%s%s%s is open for writing, which takes CAP_LEASE "
                        "and a local disk; only events and 'settle' protect such files",
                        round->queue, round->queue[0] ? "/" : "", sighting->name);
            intake->warned_of_leases = true;
        }
        if (sighting->finding != FINDING_TAKEN)
            continue;
        if (intake->stopped)
            input_free(&round->claimed[i].input);
        else
            intake->client->claimed(intake->context, sighting->name, &round->claimed[i]);
    }
}

static void run_round(uv_work_t *work)
{
    round_run(&CONTAINER_OF(work, struct intake, work)->round);
}

static void rest_from_scans(struct intake *intake, int64_t now)
{
    int64_t took = now - intake->busy_since, rest = REST_PER_SCAN * took;
    if (took >= SLOW_SCAN && intake_stats(intake).files > 0)
        intake->no_scan_until = now + (rest < LONGEST_REST ? rest : LONGEST_REST);
}

static void on_round_over(uv_work_t *work, int status)
{
    (void)status;
    struct intake *intake = CONTAINER_OF(work, struct intake, work);
    struct round *round = &intake->round;
    if (round->kind == ROUND_CLAIM)
        hand_over(intake, round);
    uv_update_time(work->loop);
    int64_t now = (int64_t)uv_now(work->loop);
    if (round->kind == ROUND_SCAN && !intake->stopped) {
        rewatch(intake, intake->busy, round->watch_id);
        watch_pause(&intake->watch, false);
    }
    inbox_learn(intake->busy, intake->ignore, round, now);
    if (round->kind == ROUND_SCAN)
        rest_from_scans(intake, now);
    round_free(round);
    intake->busy = NULL;
    intake_wake(intake);
}

static bool start_round(struct intake *intake, struct inbox *inbox, int64_t now)
{
    struct appetite appetite = intake->client->appetite(intake->context, inbox->queue);
    intake->round = (struct round){.spool = intake->spool, .watch = &intake->watch};
    bool may_scan = now >= intake->no_scan_until || inbox->watch_id == 0;
    if (!inbox_plan(inbox, appetite, may_scan, now, &intake->round))
        return false;
    /* A scan may add a watch, whose events mean nothing here until the scan has told its id. */
    if (intake->round.kind == ROUND_SCAN)
        watch_pause(&intake->watch, true);
    intake->busy = inbox;
    intake->busy_since = now;
    list_move_to_end(&intake->inboxes, &inbox->link);
    uv_queue_work(intake->planner.loop, &intake->work, run_round, on_round_over);
    return true;
}

static void on_due(uv_timer_t *timer)
{
    intake_wake(CONTAINER_OF(timer, struct intake, timer));
}

static void plan(uv_idle_t *planner)
{
    struct intake *intake = CONTAINER_OF(planner, struct intake, planner);
    uv_idle_stop(planner);
    int64_t now = (int64_t)uv_now(planner->loop), next = INT64_MAX;
    list_each (link, &intake->inboxes) {
        struct inbox *inbox = inbox_at(link);
        if (!inbox->open)
            continue;
        int64_t due = arrivals_wake(&inbox->arrivals, now);
        if (start_round(intake, inbox, now))
            return;
        if (inbox->pause_until > now && inbox->pause_until < due)
            due = inbox->pause_until;
        if (inbox->wants_scan && intake->no_scan_until < due)
            due = intake->no_scan_until;
        next = due < next ? due : next;
    }

    if (next < INT64_MAX)
        uv_timer_start(&intake->timer, on_due, (uint64_t)(next - now), 0);
    intake->client->resting(intake->context);
}

void intake_rescan(struct intake *intake)
{
    list_each (link, &intake->inboxes)
        inbox_at(link)->wants_scan = inbox_at(link)->wants_making = true;
    intake_wake(intake);
}

/* Without waiting for the first scans, so that a rename counts from the moment that the daemon says
 * it is ready. This blocks, which is harmless only at the start. The scans report any failure. */
static void watch_now(struct intake *intake)
{
    list_each (link, &intake->inboxes) {
        SCOPED_FD folder = spool_folder(intake->spool, AREA_IN, inbox_at(link)->queue);
        int id = folder < 0 ? folder : watch_add(&intake->watch, folder);
        inbox_at(link)->watch_id = id > 0 ? id : 0;
    }
}

void intake_configure(struct intake *intake, const struct intake_rules *rules)
{
    bool starting = list_empty(&intake->inboxes);
    bool new_patterns = strcmp(intake->ignore, rules->ignore) != 0;
    free(intake->ignore);
    intake->ignore = memory_string(rules->ignore);

    list_each (link, &intake->inboxes)
        inbox_at(link)->open = false;
    find_or_add_inbox(intake, "")->open = true;
    for (size_t i = 0; i < rules->queue_count; i++)
        find_or_add_inbox(intake, rules->queues[i])->open = true;

    list_each (link, &intake->inboxes) {
        struct inbox *inbox = inbox_at(link);
        arrivals_set_settle(&inbox->arrivals, rules->settle);
        inbox->arrivals.longest_delay = rules->rescan;
        if (new_patterns || !inbox->open)
            arrivals_ignore(&inbox->arrivals, inbox->open ? rules->ignore : "*");
    }
    if (starting)
        watch_now(intake);
    intake_rescan(intake);
}

void intake_hold(struct intake *intake, const char *queue, const char *name)
{
    arrivals_hold(&find_or_add_inbox(intake, queue)->arrivals, name);
}

void intake_release(struct intake *intake, const char *queue, const char *name)
{
    arrivals_release(&find_or_add_inbox(intake, queue)->arrivals, name);
    intake_wake(intake);
}

struct intake_stats intake_stats(const struct intake *intake)
{
    struct intake_stats stats = {.active = intake->busy ||
                                           uv_is_active((const uv_handle_t *)&intake->planner)};
    list_each (link, &intake->inboxes) {
        const struct inbox *inbox = inbox_at(link);
        const struct arrivals *arrivals = &inbox->arrivals;
        stats.noticed += inbox->noticed;
        if (!inbox->open)
            continue;
        stats.active |= arrivals->settling > 0 || inbox->wants_scan;
        stats.files += arrivals->table.count - arrivals->counts[ARRIVAL_ABSENT];
        stats.blocked += arrivals->obstructed + (inbox->error != 0);
    }
    return stats;
}

void intake_visit(const struct intake *intake,
                  void (*visit)(void *context, const char *queue, const struct arrivals *arrivals),
                  void *context)
{
    list_each (link, &intake->inboxes)
        if (inbox_at(link)->open)
            visit(context, inbox_at(link)->queue, &inbox_at(link)->arrivals);
}

struct intake *intake_open(uv_loop_t *loop, struct spool *spool, const struct intake_client *client,
                           void *context)
{
    static const struct watch_events events = {on_file, on_folder, on_overflow};
    struct intake *intake = memory_zeroed(sizeof *intake);
    intake->spool = spool;
    intake->client = client;
    intake->context = context;
    intake->ignore = memory_string("");
    list_init(&intake->inboxes);
    uv_idle_init(loop, &intake->planner);
    uv_timer_init(loop, &intake->timer);
    watch_open(&intake->watch, loop, &events, intake);
    return intake;
}

void intake_stop(struct intake *intake)
{
    intake->stopped = true;
    uv_close((uv_handle_t *)&intake->planner, NULL);
    uv_close((uv_handle_t *)&intake->timer, NULL);
    watch_stop(&intake->watch);
}

void intake_free(struct intake *intake)
{
    list_each (link, &intake->inboxes)
        inbox_free(inbox_at(link));
    watch_close(&intake->watch);
    free(intake->ignore);
    free(intake);
}
