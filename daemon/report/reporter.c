#include "report/reporter.h"

#include "base/log.h"
#include "report/metrics.h"
#include "report/queues.h"
#include "report/successes.h"
#include "spool/status_file.h"

#include <string.h>
#include <time.h>

/* All in ms. */
#define LEAST_DELAY 100 /* A lone job is over by then, and has had the disk to itself. */
#define INTERVAL 1000
#define HEARTBEAT 60000 /* With no change, the files' age still shows that the daemon lives. */

/* While it is being written, it belongs to the thread. */
struct report {
    json_t *snapshot;
    char *metrics_path;
    int errors[2], earlier_errors[2]; /* By enum status_file. */
};

struct reporter {
    uv_timer_t timer;
    const struct spool *spool;
    const struct core *core;
    uint64_t changes; /* The core's, when it was last asked. */
    report_sections *describe;
    void *context;
    char *ignore, *metrics_path;
    time_t started;
    int64_t rescan;

    uv_work_t work;
    struct report report;
    uint64_t taken_at, written_at;
    bool writing, stopped;
    bool scheduled; /* The timer is yet to call. uv_is_active() is false while it is due. */
    bool stale;     /* Something has happened since the snapshot was taken. */
};

/* Returns whether it differs from the one before. */
static bool take_snapshot(struct reporter *reporter)
{
    json_t *snapshot = value_object();
    json_t *daemon = value_set(snapshot, "daemon", value_object());
    value_set(daemon, "running", json_boolean(!reporter->stopped));
    value_set_count(daemon, "started", (uint64_t)reporter->started);
    value_set_text(daemon, "ignore", reporter->ignore);
    /* The most seconds from one write to the next: only a tick finds that one is due. */
    value_set_count(daemon, "heartbeat", (uint64_t)(HEARTBEAT + reporter->rescan) / 1000);
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    struct snapshot of_core =
        snapshot_take(reporter->core, now.tv_sec * 1000 + now.tv_nsec / 1000000);
    queues_describe(snapshot, &of_core);
    snapshot_free(&of_core);
    successes_describe(snapshot, reporter->report.snapshot, reporter->spool, now.tv_sec);
    reporter->describe(reporter->context, snapshot);

    struct report *report = &reporter->report;
    bool changed = !json_equal(snapshot, report->snapshot);
    json_decref(report->snapshot);
    report->snapshot = snapshot;
    free(report->metrics_path);
    report->metrics_path = reporter->metrics_path ? memory_string(reporter->metrics_path) : NULL;

    reporter->taken_at = uv_now(reporter->timer.loop);
    reporter->stale = false;
    return changed;
}

static void write_report(uv_work_t *work)
{
    struct reporter *reporter = CONTAINER_OF(work, struct reporter, work);
    struct report *report = &reporter->report;
    SCOPED_BUFFER(text);
    value_dump(&text, report->snapshot);
    report->errors[STATUS_FILE_SNAPSHOT] =
        status_file_write(reporter->spool, STATUS_FILE_SNAPSHOT, &text);
    text.size = 0;
    metrics_print(&text, report->snapshot);
    report->errors[STATUS_FILE_METRICS] =
        report->metrics_path ? status_file_export(report->metrics_path, &text)
                             : status_file_write(reporter->spool, STATUS_FILE_METRICS, &text);
}

static void log_new_errors(struct report *report)
{
    for (enum status_file which = 0; which < COUNT_OF(report->errors); which++) {
        int error = report->errors[which];
        bool exported = which == STATUS_FILE_METRICS && report->metrics_path;
        if (error && error != report->earlier_errors[which])
            log_warning("cannot write %s: %s; jobs go on without it",
                        exported ? report->metrics_path : status_file_path(which),
                        strerror(-error));
        report->earlier_errors[which] = error;
    }
}

static void write_now(struct reporter *reporter)
{
    take_snapshot(reporter);
    write_report(&reporter->work);
    log_new_errors(&reporter->report);
    reporter->written_at = reporter->taken_at;
}

static void on_written(uv_work_t *work, int status)
{
    (void)status;
    struct reporter *reporter = CONTAINER_OF(work, struct reporter, work);
    reporter->writing = false;
    log_new_errors(&reporter->report);
    if (reporter->stale)
        reporter_refresh(reporter);
}

static void publish(uv_timer_t *timer)
{
    struct reporter *reporter = CONTAINER_OF(timer, struct reporter, timer);
    const int *errors = reporter->report.errors;
    reporter->scheduled = false;
    if (take_snapshot(reporter) || errors[STATUS_FILE_SNAPSHOT] || errors[STATUS_FILE_METRICS] ||
        reporter->written_at == 0 || reporter->taken_at - reporter->written_at >= HEARTBEAT) {
        reporter->writing = true;
        reporter->written_at = reporter->taken_at;
        uv_queue_work(timer->loop, &reporter->work, write_report, on_written);
    }
}

static bool is_under_way(const struct reporter *reporter)
{
    return reporter->stopped || reporter->writing || reporter->scheduled;
}

void reporter_refresh(struct reporter *reporter)
{
    reporter->stale = true;
    if (is_under_way(reporter))
        return;
    uint64_t age = uv_now(reporter->timer.loop) - reporter->written_at;
    reporter->scheduled = true;
    uv_timer_start(&reporter->timer, publish,
                   age < INTERVAL - LEAST_DELAY ? INTERVAL - age : LEAST_DELAY, 0);
}

void reporter_core_ran(struct reporter *reporter)
{
    if (reporter->changes != core_changes(reporter->core))
        reporter_refresh(reporter);
    reporter->changes = core_changes(reporter->core);
}

void reporter_tick(struct reporter *reporter)
{
    if (!is_under_way(reporter) && uv_now(reporter->timer.loop) - reporter->taken_at >= INTERVAL)
        publish(&reporter->timer);
}

void reporter_configure(struct reporter *reporter, const struct settings *settings)
{
    free(reporter->ignore);
    free(reporter->metrics_path);
    reporter->rescan = settings->rescan;
    reporter->ignore = memory_string(settings->ignore);
    reporter->metrics_path = settings->metrics ? memory_string(settings->metrics) : NULL;
    if (!reporter->report.snapshot) {
        write_now(reporter);
        return;
    }
    /* At once, changed or not: `submit` goes by the queues and patterns in it. */
    reporter->written_at = 0;
    reporter->stale = true;
    if (!reporter->writing) {
        uv_timer_stop(&reporter->timer);
        publish(&reporter->timer);
    }
}

struct reporter *reporter_open(uv_loop_t *loop, const struct spool *spool, const struct core *core,
                               report_sections *describe, void *context)
{
    struct reporter *reporter = memory_zeroed(sizeof *reporter);
    *reporter = (struct reporter){.spool = spool,
                                  .core = core,
                                  .describe = describe,
                                  .context = context,
                                  .started = time(NULL)};
    uv_timer_init(loop, &reporter->timer);
    return reporter;
}

void reporter_stop(struct reporter *reporter)
{
    reporter->stopped = true;
    uv_close((uv_handle_t *)&reporter->timer, NULL);
}

void reporter_free(struct reporter *reporter)
{
    write_now(reporter);
    json_decref(reporter->report.snapshot);
    free(reporter->report.metrics_path);
    free(reporter->metrics_path);
    free(reporter->ignore);
    free(reporter);
}
