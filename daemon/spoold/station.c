#include "spoold/station.h"

#include "base/log.h"
#include "cli/cli.h"
#include "cluster/dispatcher.h"
#include "report/cluster.h"
#include "report/reporter.h"
#include "scheduler/scheduler.h"
#include "spool/recover.h"
#include "spoold/service.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

struct station {
    struct service *service;
    uv_loop_t *loop;
    const struct settings *settings;
    struct spool *spool;
    struct pool *solvers, *probes;
    struct dispatcher *dispatcher; /* Only with a [cluster]. */
    struct scheduler *scheduler;
    struct reporter *reporter;
    uint64_t solved, failed;

    uv_work_t lock_check;
    bool checking_lock, lock_lost;

    bool once;
    uint64_t noticed_at_last_scan; /* For --once. */
};

static void on_finished(void *context, const struct job *job)
{
    struct station *station = context;
    ++*(job->commit.delivery.failed ? &station->failed : &station->solved);
    reporter_job_finished(station->reporter, job);
}

/* Events cannot prove that nothing is left, so --once ends only after a scan that found nothing. */
static void finish_if_done(struct station *station)
{
    struct scheduler_census census = scheduler_census(station->scheduler);
    if (census.active)
        return;
    if (census.noticed != station->noticed_at_last_scan) {
        station->noticed_at_last_scan = census.noticed;
        scheduler_rescan(station->scheduler);
    } else if (census.blocked > 0) {
        log_error(
            "a writer, the disk, a plugin or the cluster still blocks work (files waiting: %zu)",
            census.waiting + census.jobs);
        station->once = false;
        service_finish(station->service, EXIT_TROUBLE);
    } else {
        service_finish(station->service, station->failed > 0 ? EXIT_JOB_FAILED : EXIT_OK);
    }
}

static void on_changed(void *context)
{
    struct station *station = context;
    reporter_census_changed(station->reporter);
    if (station->once)
        finish_if_done(station);
}

static void on_cluster_changed(void *context)
{
    struct station *station = context;
    scheduler_wake(station->scheduler);
    reporter_refresh(station->reporter);
}

static json_t *describe_broker(void *context)
{
    return cluster_describe_broker(((const struct station *)context)->dispatcher);
}

static json_t *describe_machines(void *context)
{
    return cluster_describe_machines(((const struct station *)context)->dispatcher);
}

static void leave_cluster(struct station *station)
{
    if (station->dispatcher)
        dispatcher_close(station->dispatcher);
    station->dispatcher = NULL;
}

static void configure_cluster(struct station *station, const struct configuration *configuration)
{
    const struct access *access = &configuration->access;
    int64_t lease = configuration->settings->cluster.lease;
    if (!access_given(access))
        leave_cluster(station);
    else if (station->dispatcher)
        dispatcher_configure(station->dispatcher, access, lease);
    else
        station->dispatcher = dispatcher_open(station->loop, station->solvers, access, lease,
                                              on_cluster_changed, station);
}

static void configure(struct station *station, const struct configuration *configuration)
{
    station->settings = configuration->settings;
    pool_resize(station->solvers, (size_t)configuration->settings->workers);
    configure_cluster(station, configuration);
    pool_resize(station->probes, configuration->catalog->solver_count);
    scheduler_configure(station->scheduler, configuration->settings, configuration->queues);
    reporter_configure(station->reporter, configuration->settings);
    /* They hold the old plugins. */
    pool_trim(station->solvers, 0);
    pool_trim(station->probes, 0);
}

static bool reconfigure(void *state, const struct configuration *configuration,
                        struct problem *problem)
{
    struct station *station = state;
    if (strcmp(configuration->settings->spool, station->settings->spool) != 0)
        return problem_set(problem, "another 'spool' takes a restart");
    configure(station, configuration);
    return true;
}

static void check_lock(uv_work_t *work)
{
    struct station *station = CONTAINER_OF(work, struct station, lock_check);
    station->lock_lost = spool_lock_is_lost(station->spool);
}

/* Without it clients find no daemon, and nothing keeps a second one out. A new start mends both. */
static void on_lock_checked(uv_work_t *work, int status)
{
    (void)status;
    struct station *station = CONTAINER_OF(work, struct station, lock_check);
    station->checking_lock = false;
    if (!station->lock_lost)
        return;
    log_error("stopping, since %s/work/lock has been removed or replaced; start spoold again",
              station->settings->spool);
    service_finish(station->service, EXIT_TROUBLE);
}

static void tick(void *state)
{
    struct station *station = state;
    if (!station->checking_lock) {
        station->checking_lock = true;
        uv_queue_work(station->loop, &station->lock_check, check_lock, on_lock_checked);
    }
    if (!station->once) /* It scans when it runs out of work, and must not be kept from ending. */
        scheduler_rescan(station->scheduler);
    pool_trim(station->solvers, WORKER_IDLE_LIMIT);
    pool_trim(station->probes, WORKER_IDLE_LIMIT);
    reporter_tick(station->reporter);
}

static void describe(void *state, struct buffer *to)
{
    const struct station *station = state;
    struct scheduler_census census = scheduler_census(station->scheduler);
    buffer_format(to,
                  "%zu waiting, %zu running, %zu blocked; %" PRIu64 " solved, %" PRIu64 " failed",
                  census.waiting, census.jobs, census.blocked, station->solved, station->failed);
}

static void stop(void *state)
{
    struct station *station = state;
    station->once = false;
    reporter_stop(station->reporter);
    scheduler_stop(station->scheduler);
    leave_cluster(station);
    pool_stop(station->solvers);
    pool_stop(station->probes);
}

static void free_station(void *state)
{
    struct station *station = state;
    reporter_free(station->reporter);
    scheduler_free(station->scheduler);
    pool_free(station->solvers);
    pool_free(station->probes);
    spool_close(station->spool);
    free(station);
}

/* A folder that cannot be made now is reported, and tried again, by its queue's scans. */
static void make_queues(struct spool *spool, const struct queues *queues)
{
    enum area area;
    for (size_t i = 0; i < queues->count; i++)
        if (spool_make_queue(spool, queues->queue[i].name, &area) == -ENOSPC)
            return;
}

static void *start(struct service *service, uv_loop_t *loop, const struct origin *origin,
                   const struct configuration *configuration, struct problem *problem)
{
    static const struct scheduler_client client = {on_finished, on_changed};
    const struct settings *settings = configuration->settings;
    struct spool *spool = spool_open(settings->spool, problem);
    struct delivery *left;
    size_t left_count;
    if (!spool || !recover_jobs(spool, &left, &left_count, problem)) {
        spool_close(spool);
        return NULL;
    }
    make_queues(spool, configuration->queues);

    struct station *station = memory_zeroed(sizeof *station);
    station->service = service;
    station->loop = loop;
    station->spool = spool;
    station->solvers = pool_open(loop, origin->layout.worker, 0);
    station->probes = pool_open(loop, origin->layout.worker, 0);
    station->scheduler =
        scheduler_open(loop, spool, station->solvers, station->probes, &client, station);
    station->reporter = reporter_open(loop, spool, station->scheduler, station->solvers);
    reporter_add_section(station->reporter, "broker", describe_broker, station);
    reporter_add_section(station->reporter, "machines", describe_machines, station);
    configure(station, configuration);
    scheduler_take_up(station->scheduler, left, left_count);
    free(left);
    log_notice("spoold %s is watching %s: %zu queues, %" PRId64 " workers", cli_version(),
               settings->spool, configuration->queues->count, settings->workers);
    return station;
}

static void *start_once(struct service *service, uv_loop_t *loop, const struct origin *origin,
                        const struct configuration *configuration, struct problem *problem)
{
    struct station *station = start(service, loop, origin, configuration, problem);
    if (station)
        station->once = true;
    return station;
}

const struct role station_role = {start, reconfigure, tick, describe, stop, free_station};
const struct role station_once_role = {start_once, reconfigure, tick, describe, stop, free_station};
