#include "report/reporter.h"

#include "base/log.h"
#include "report/backlog.h"
#include "report/metrics.h"
#include "report/tally.h"
#include "spool/status_file.h"

#include <string.h>
#include <time.h>

/* All in ms. */
#define LEAST_DELAY 100 /* A lone job is over by then, and has had the disk to itself. */
#define INTERVAL 1000
#define HEARTBEAT 60000 /* With no news, the files' age still shows that the daemon lives. */

struct section {
    const char *name;
    report_section *describe;
    void *context;
};

/* While it is being written, it belongs to the thread. */
struct edition {
    json_t *snapshot;
    char *metrics_path;
    int errors[2], earlier_errors[2]; /* By enum status_file. */
};

struct reporter {
    uv_timer_t timer;
    const struct spool *spool;
    const struct scheduler *scheduler;
    const struct pool *solvers;
    struct queues *queues;
    struct tally *tally;
    struct section *sections;
    size_t section_count;
    char *ignore, *metrics_path;
    time_t started;

    uv_work_t work;
    struct edition edition;
    uint64_t taken_at, written_at;
    bool writing, stopped;
    bool scheduled; /* The timer is yet to call. uv_is_active() is false while it is due. */
    bool stale;     /* Something has happened since the snapshot was taken. */
    bool was_idle;  /* When it was taken. */
};

static bool is_idle(const struct reporter *reporter)
{
    struct scheduler_stats stats = scheduler_stats(reporter->scheduler);
    return stats.waiting == 0 && stats.jobs == 0;
}

static json_t *describe_daemon(void *context)
{
    const struct reporter *reporter = context;
    json_t *daemon = value_object();
    value_set(daemon, "running", json_boolean(!reporter->stopped));
    value_set_count(daemon, "started", (uint64_t)reporter->started);
    value_set_text(daemon, "ignore", reporter->ignore);
    return daemon;
}

/* For in/ itself, the largest of any queue that a file can be routed to; 0 if there is none. */
static uint64_t max_input_of(const struct queues *queues, const char *name)
{
    int64_t most = 0;
    for (const struct queue_config *queue = queues->queue; queue < queues->queue + queues->count;
         queue++)
        if ((name[0] ? strcmp(queue->name, name) == 0 : queue->probe != NULL) &&
            queue->config->limits.max_input > most)
            most = queue->config->limits.max_input;
    return (uint64_t)most;
}

static json_t *describe_queues(void *context)
{
    const struct reporter *reporter = context;
    json_t *queues = backlog_describe(reporter->scheduler);
    for (size_t i = 0; i < json_array_size(queues); i++) {
        json_t *queue = json_array_get(queues, i);
        const char *name = value_get_text(queue, "name");
        value_set_count(queue, "max_input", max_input_of(reporter->queues, name));
        tally_describe_queue(reporter->tally, name, queue);
    }
    return queues;
}

static json_t *describe_errors(void *context)
{
    const struct reporter *reporter = context;
    return tally_describe_errors(reporter->tally);
}

static json_t *describe_workers(void *context)
{
    const struct reporter *reporter = context;
    struct pool_stats stats = pool_stats(reporter->solvers);
    json_t *workers = value_object();
    value_set_count(workers, "limit", stats.size);
    value_set_count(workers, "busy", reporter->stopped ? 0 : stats.busy);
    value_set_count(workers, "started", stats.started);
    value_set_count(workers, "lost", stats.lost);
    return workers;
}

/* Returns whether it differs from the one before. */
static bool take_snapshot(struct reporter *reporter)
{
    json_t *snapshot = value_object();
    for (size_t i = 0; i < reporter->section_count; i++) {
        const struct section *section = &reporter->sections[i];
        json_t *value = section->describe(section->context);
        if (value)
            value_set(snapshot, section->name, value);
    }
    struct edition *edition = &reporter->edition;
    bool news = !json_equal(snapshot, edition->snapshot);
    json_decref(edition->snapshot);
    edition->snapshot = snapshot;
    free(edition->metrics_path);
    edition->metrics_path = reporter->metrics_path ? memory_string(reporter->metrics_path) : NULL;

    reporter->taken_at = uv_now(reporter->timer.loop);
    reporter->was_idle = is_idle(reporter);
    reporter->stale = false;
    return news;
}

static void write_edition(uv_work_t *work)
{
    struct reporter *reporter = CONTAINER_OF(work, struct reporter, work);
    struct edition *edition = &reporter->edition;
    SCOPED_BUFFER(text);
    value_dump(&text, edition->snapshot);
    edition->errors[STATUS_FILE_SNAPSHOT] =
        status_file_write(reporter->spool, STATUS_FILE_SNAPSHOT, &text);
    text.size = 0;
    metrics_print(&text, edition->snapshot);
    edition->errors[STATUS_FILE_METRICS] =
        edition->metrics_path ? status_file_export(edition->metrics_path, &text)
                              : status_file_write(reporter->spool, STATUS_FILE_METRICS, &text);
}

static void log_new_errors(struct edition *edition)
{
    for (enum status_file which = 0; which < COUNT_OF(edition->errors); which++) {
        int error = edition->errors[which];
        bool exported = which == STATUS_FILE_METRICS && edition->metrics_path;
        if (error && error != edition->earlier_errors[which])
            log_warning("cannot write %s: %s; jobs go on without it",
                        exported ? edition->metrics_path : status_file_path(which),
                        strerror(-error));
        edition->earlier_errors[which] = error;
    }
}

static void write_now(struct reporter *reporter)
{
    take_snapshot(reporter);
    write_edition(&reporter->work);
    log_new_errors(&reporter->edition);
    reporter->written_at = reporter->taken_at;
}

static void on_written(uv_work_t *work, int status)
{
    (void)status;
    struct reporter *reporter = CONTAINER_OF(work, struct reporter, work);
    reporter->writing = false;
    log_new_errors(&reporter->edition);
    if (reporter->stale)
        reporter_refresh(reporter);
}

static void publish(uv_timer_t *timer)
{
    struct reporter *reporter = CONTAINER_OF(timer, struct reporter, timer);
    const int *errors = reporter->edition.errors;
    reporter->scheduled = false;
    if (take_snapshot(reporter) || errors[STATUS_FILE_SNAPSHOT] || errors[STATUS_FILE_METRICS] ||
        reporter->written_at == 0 || reporter->taken_at - reporter->written_at >= HEARTBEAT) {
        reporter->writing = true;
        reporter->written_at = reporter->taken_at;
        uv_queue_work(timer->loop, &reporter->work, write_edition, on_written);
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

void reporter_job_finished(struct reporter *reporter, const struct job *job)
{
    tally_count(reporter->tally, job);
    reporter_refresh(reporter);
}

void reporter_stats_changed(struct reporter *reporter)
{
    if (!reporter->stale && !(reporter->was_idle && is_idle(reporter)))
        reporter_refresh(reporter);
}

void reporter_tick(struct reporter *reporter)
{
    if (!is_under_way(reporter) && uv_now(reporter->timer.loop) - reporter->taken_at >= INTERVAL)
        publish(&reporter->timer);
}

void reporter_configure(struct reporter *reporter, const struct settings *settings,
                        struct queues *queues)
{
    queues_release(reporter->queues);
    reporter->queues = queues_hold(queues);
    free(reporter->ignore);
    free(reporter->metrics_path);
    reporter->ignore = memory_string(settings->ignore);
    reporter->metrics_path = settings->metrics ? memory_string(settings->metrics) : NULL;
    if (!reporter->edition.snapshot) {
        write_now(reporter);
        return;
    }
    /* At once, news or not: `submit` goes by the queues and patterns in it. */
    reporter->written_at = 0;
    reporter->stale = true;
    if (!reporter->writing) {
        uv_timer_stop(&reporter->timer);
        publish(&reporter->timer);
    }
}

void reporter_add_section(struct reporter *reporter, const char *name, report_section *describe,
                          void *context)
{
    reporter->sections =
        memory_resize(reporter->sections, reporter->section_count + 1, sizeof(struct section));
    reporter->sections[reporter->section_count++] = (struct section){name, describe, context};
}

struct reporter *reporter_open(uv_loop_t *loop, const struct spool *spool,
                               const struct scheduler *scheduler, const struct pool *solvers)
{
    struct reporter *reporter = memory_zeroed(sizeof *reporter);
    *reporter = (struct reporter){.spool = spool,
                                  .scheduler = scheduler,
                                  .solvers = solvers,
                                  .tally = tally_new(),
                                  .started = time(NULL)};
    uv_timer_init(loop, &reporter->timer);
    reporter_add_section(reporter, "daemon", describe_daemon, reporter);
    reporter_add_section(reporter, "queues", describe_queues, reporter);
    reporter_add_section(reporter, "errors", describe_errors, reporter);
    reporter_add_section(reporter, "workers", describe_workers, reporter);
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
    json_decref(reporter->edition.snapshot);
    free(reporter->edition.metrics_path);
    free(reporter->metrics_path);
    free(reporter->ignore);
    free(reporter->sections);
    queues_release(reporter->queues);
    tally_free(reporter->tally);
    free(reporter);
}
