#include "spoold/server.h"

#include "base/log.h"
#include "cli/cli.h"
#include "cluster/dispatcher.h"
#include "report/cluster.h"
#include "report/reporter.h"
#include "scheduler/scheduler.h"
#include "spool/diagnose.h"
#include "spool/recover.h"
#include "spoold/service.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

struct server {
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
    struct server *server = context;
    ++*(job->commit.delivery.failed ? &server->failed : &server->solved);
    reporter_job_finished(server->reporter, job);
}

/* Events cannot prove that nothing is left, so --once ends only after a scan that found nothing. */
static void finish_if_done(struct server *server)
{
    struct scheduler_stats stats = scheduler_stats(server->scheduler);
    if (stats.active)
        return;
    if (stats.noticed != server->noticed_at_last_scan) {
        server->noticed_at_last_scan = stats.noticed;
        scheduler_rescan(server->scheduler);
    } else if (stats.blocked > 0) {
        log_error(
            "a writer, the disk, a plugin or the cluster still blocks work (files waiting: %zu)",
            stats.waiting + stats.jobs);
        server->once = false;
        service_finish(server->service, EXIT_TROUBLE);
    } else {
        service_finish(server->service, server->failed > 0 ? EXIT_JOB_FAILED : EXIT_OK);
    }
}

static void on_changed(void *context)
{
    struct server *server = context;
    reporter_stats_changed(server->reporter);
    if (server->once)
        finish_if_done(server);
}

static void on_cluster_changed(void *context)
{
    struct server *server = context;
    scheduler_wake(server->scheduler);
    reporter_refresh(server->reporter);
}

static json_t *describe_broker(void *context)
{
    return cluster_describe_broker(((const struct server *)context)->dispatcher);
}

static json_t *describe_machines(void *context)
{
    return cluster_describe_machines(((const struct server *)context)->dispatcher);
}

static void leave_cluster(struct server *server)
{
    if (server->dispatcher)
        dispatcher_close(server->dispatcher);
    server->dispatcher = NULL;
}

static void configure_cluster(struct server *server, const struct configuration *configuration)
{
    const struct access *access = &configuration->access;
    int64_t lease = configuration->settings->cluster.lease;
    if (!access_given(access))
        leave_cluster(server);
    else if (server->dispatcher)
        dispatcher_configure(server->dispatcher, access, lease);
    else
        server->dispatcher = dispatcher_open(server->loop, server->solvers, access, lease,
                                             on_cluster_changed, server);
}

static void configure(struct server *server, const struct configuration *configuration)
{
    server->settings = configuration->settings;
    pool_resize(server->solvers, (size_t)configuration->settings->workers);
    configure_cluster(server, configuration);
    pool_resize(server->probes, configuration->catalog->solver_count);
    scheduler_configure(server->scheduler, configuration->settings, configuration->queues);
    reporter_configure(server->reporter, configuration->settings, configuration->queues);
    /* They hold the old plugins. */
    pool_trim(server->solvers, 0);
    pool_trim(server->probes, 0);
}

static bool reconfigure(void *state, const struct configuration *configuration,
                        struct problem *problem)
{
    struct server *server = state;
    if (strcmp(configuration->settings->spool, server->settings->spool) != 0)
        return problem_set(problem, "another 'spool' takes a restart");
    configure(server, configuration);
    return true;
}

static void check_lock(uv_work_t *work)
{
    struct server *server = CONTAINER_OF(work, struct server, lock_check);
    server->lock_lost = spool_lock_is_lost(server->spool);
}

/* Without it clients find no daemon, and nothing keeps a second one out. A new start mends both. */
static void on_lock_checked(uv_work_t *work, int status)
{
    (void)status;
    struct server *server = CONTAINER_OF(work, struct server, lock_check);
    server->checking_lock = false;
    if (!server->lock_lost)
        return;
    log_error("stopping, since %s/work/lock has been removed or replaced; start spoold again",
              server->settings->spool);
    service_finish(server->service, EXIT_TROUBLE);
}

static void tick(void *state)
{
    struct server *server = state;
    if (!server->checking_lock) {
        server->checking_lock = true;
        uv_queue_work(server->loop, &server->lock_check, check_lock, on_lock_checked);
    }
    if (!server->once) /* It scans when it runs out of work, and must not be kept from ending. */
        scheduler_rescan(server->scheduler);
    pool_trim(server->solvers, WORKER_IDLE_LIMIT);
    pool_trim(server->probes, WORKER_IDLE_LIMIT);
    reporter_tick(server->reporter);
}

static void describe(void *state, struct buffer *to)
{
    const struct server *server = state;
    struct scheduler_stats stats = scheduler_stats(server->scheduler);
    buffer_format(to,
                  "%zu waiting, %zu running, %zu blocked; %" PRIu64 " solved, %" PRIu64 " failed",
                  stats.waiting, stats.jobs, stats.blocked, server->solved, server->failed);
}

static void stop(void *state)
{
    struct server *server = state;
    server->once = false;
    reporter_stop(server->reporter);
    scheduler_stop(server->scheduler);
    leave_cluster(server);
    pool_stop(server->solvers);
    pool_stop(server->probes);
}

static void free_server(void *state)
{
    struct server *server = state;
    reporter_free(server->reporter);
    scheduler_free(server->scheduler);
    pool_free(server->solvers);
    pool_free(server->probes);
    spool_close(server->spool);
    free(server);
}

/* A folder that cannot be made now is reported, and tried again, by its queue's scans. */
static void make_queues(struct spool *spool, const struct queues *queues)
{
    enum area area;
    for (size_t i = 0; i < queues->count; i++)
        if (spool_make_queue(spool, queues->queue[i].name, &area) == -ENOSPC)
            return;
}

static bool is_one_mount(const struct spool *spool, const struct configuration *configuration,
                         struct problem *problem)
{
    for (size_t i = 0; i < configuration->queues->count; i++)
        if (diagnose_queue(spool, configuration->queues->queue[i].name, problem) == -EXDEV)
            return problem_prefix(problem, "cannot use the spool %s",
                                  configuration->settings->spool);
    return true;
}

static void *start(struct service *service, uv_loop_t *loop, const struct origin *origin,
                   const struct configuration *configuration, struct problem *problem)
{
    static const struct scheduler_client client = {on_finished, on_changed};
    const struct settings *settings = configuration->settings;
    struct spool *spool = spool_open(settings->spool, problem);
    struct delivery *left;
    size_t left_count;
    if (!spool || !is_one_mount(spool, configuration, problem) ||
        !recover_jobs(spool, &left, &left_count, problem)) {
        spool_close(spool);
        return NULL;
    }
    make_queues(spool, configuration->queues);

    struct server *server = memory_zeroed(sizeof *server);
    server->service = service;
    server->loop = loop;
    server->spool = spool;
    server->solvers = pool_open(loop, origin->layout.worker, 0);
    server->probes = pool_open(loop, origin->layout.worker, 0);
    server->scheduler =
        scheduler_open(loop, spool, server->solvers, server->probes, &client, server);
    server->reporter = reporter_open(loop, spool, server->scheduler, server->solvers);
    reporter_add_section(server->reporter, "broker", describe_broker, server);
    reporter_add_section(server->reporter, "machines", describe_machines, server);
    configure(server, configuration);
    scheduler_take_up(server->scheduler, left, left_count);
    free(left);
    log_notice("spoold %s is watching %s: %zu queues, %" PRId64 " workers", cli_version(),
               settings->spool, configuration->queues->count, settings->workers);
    return server;
}

static void *start_once(struct service *service, uv_loop_t *loop, const struct origin *origin,
                        const struct configuration *configuration, struct problem *problem)
{
    struct server *server = start(service, loop, origin, configuration, problem);
    if (server)
        server->once = true;
    return server;
}

const struct role server_role = {start, reconfigure, tick, describe, stop, free_server};
const struct role server_once_role = {start_once, reconfigure, tick, describe, stop, free_server};
