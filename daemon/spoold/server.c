#include "spoold/server.h"

#include "base/log.h"
#include "catalog/known.h"
#include "cli/cli.h"
#include "cluster/dispatcher.h"
#include "loop/loop.h"
#include "pool/local.h"
#include "report/cluster.h"
#include "report/reporter.h"
#include "spool/diagnose.h"
#include "spool/pairing.h"
#include "spool/recover.h"
#include "spoold/service.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

struct server {
    struct service *service;
    uv_loop_t *uv;
    const struct settings *settings;
    struct spool *spool;
    struct local *local;
    struct dispatcher *dispatcher; /* Only with a [cluster]. */
    struct loop *loop;
    struct core *core;
    struct reporter *reporter;
    bool once;

    uv_work_t lock_check;
    bool checking_lock, lock_lost;
};

static void finish_once(struct server *server)
{
    struct core_stats stats = core_stats(server->core);
    if (stats.blocked > 0)
        log_error(
            "a writer, the disk, a plugin or the cluster still blocks work (files waiting: %zu)",
            stats.waiting + stats.claimed);
    server->once = false;
    service_finish(server->service, stats.blocked > 0  ? EXIT_TROUBLE
                                    : stats.failed > 0 ? EXIT_JOB_FAILED
                                                       : EXIT_OK);
}

static void on_core_ran(void *context)
{
    struct server *server = context;
    reporter_core_ran(server->reporter);
    if (!server->once)
        return;
    enum core_progress progress = core_finish(server->core);
    if (progress == CORE_FINISHED)
        finish_once(server);
    else if (progress == CORE_MAKING_SURE)
        loop_wake(server->loop);
}

static void on_cluster_changed(void *context)
{
    reporter_refresh(((struct server *)context)->reporter);
}

static void describe_executors(void *context, json_t *to)
{
    const struct server *server = context;
    struct worker_stats stats = local_stats(server->local);
    json_t *workers = value_set(to, "workers", value_object());
    value_set_count(workers, "limit", stats.limit);
    value_set_count(workers, "busy", stats.busy);
    value_set_count(workers, "started", stats.started);
    value_set_count(workers, "lost", stats.lost);
    if (server->dispatcher)
        cluster_describe(to, server->dispatcher);
}

static void leave_cluster(struct server *server)
{
    if (server->dispatcher)
        dispatcher_close(server->dispatcher);
    server->dispatcher = NULL;
    core_set_remote(server->core, NULL);
}

static void configure_cluster(struct server *server, const struct configuration *configuration)
{
    const struct access *access = &configuration->access;
    if (access->url_count == 0) {
        leave_cluster(server);
        return;
    }
    if (!server->dispatcher)
        server->dispatcher = dispatcher_open(server->uv, on_cluster_changed, server);
    dispatcher_configure(server->dispatcher, access, configuration->settings->workers > 0);
    core_set_remote(server->core, dispatcher_executor(server->dispatcher));
}

static void configure(struct server *server, const struct configuration *configuration)
{
    server->settings = configuration->settings;
    known_record(configuration->catalog, server->spool);
    local_configure(server->local, settings_worker_limit(configuration->settings));
    configure_cluster(server, configuration);
    core_configure(server->core, configuration->settings, configuration->queues);
}

static bool reconfigure(void *state, const struct configuration *configuration,
                        struct problem *problem)
{
    struct server *server = state;
    if (strcmp(configuration->settings->spool, server->settings->spool) != 0)
        return problem_set(problem, "another 'spool' takes a restart");
    configure(server, configuration);
    reporter_configure(server->reporter, configuration->settings);
    loop_wake(server->loop);
    return true;
}

static void stop_idle(void *state)
{
    const struct server *server = state;
    local_configure(server->local, settings_worker_limit(server->settings));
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
        uv_queue_work(server->uv, &server->lock_check, check_lock, on_lock_checked);
    }
    reporter_tick(server->reporter);
}

static void describe(void *state, struct buffer *to)
{
    struct core_stats stats = core_stats(((const struct server *)state)->core);
    buffer_format(to,
                  "%zu waiting, %zu running, %zu blocked; %" PRIu64 " solved, %" PRIu64 " failed",
                  stats.waiting, stats.claimed, stats.blocked, stats.solved, stats.failed);
}

static void stop(void *state)
{
    struct server *server = state;
    reporter_stop(server->reporter);
    leave_cluster(server);
    local_stop(server->local);
    loop_stop(server->loop);
}

static void free_server(void *state)
{
    struct server *server = state;
    reporter_free(server->reporter);
    loop_free(server->loop);
    local_free(server->local);
    spool_close(server->spool);
    free(server);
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

static void *start(struct service *service, uv_loop_t *uv, const struct arguments *arguments,
                   const struct configuration *configuration, struct problem *problem)
{
    const struct settings *settings = configuration->settings;
    struct spool *spool = spool_open(settings->spool, problem);
    struct delivery *left;
    size_t left_count;
    if (!spool || !is_one_mount(spool, configuration, problem) ||
        !recover_jobs(spool, &left, &left_count, problem)) {
        spool_close(spool);
        return NULL;
    }
    pairing_restore(spool);

    struct server *server = memory_zeroed(sizeof *server);
    *server =
        (struct server){.service = service, .uv = uv, .spool = spool, .once = arguments->once};
    server->local = local_open(uv, arguments->layout.worker);
    server->loop = loop_open(uv, spool, local_executor(server->local), on_core_ran, server);
    server->core = loop_core(server->loop);
    server->reporter = reporter_open(uv, spool, server->core, describe_executors, server);
    configure(server, configuration);
    core_recover(server->core, left, left_count);
    free(left);
    loop_start(server->loop);
    reporter_configure(server->reporter, settings);

    log_notice("spoold %s is watching %s: %zu queues, %zu workers", cli_version(), settings->spool,
               configuration->queues->count, settings_worker_limit(settings));
    return server;
}

const struct role server_role = {start, reconfigure, stop_idle, tick, describe, stop, free_server};
