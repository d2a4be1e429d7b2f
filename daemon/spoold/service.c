#include "spoold/service.h"

#include "base/log.h"
#include "base/memory.h"
#include "cli/cli.h"
#include "pool/event_loop.h"
#include "spoold/check.h"

#include <malloc.h>
#include <signal.h>
#include <string.h>
#include <systemd/sd-daemon.h>
#include <unistd.h>

/* Unless UV_THREADPOOL_SIZE says otherwise. Each counts against `ulimit -u`. */
#define POOL_THREADS "3"
#define NO_THREAD \
    "cannot start a thread; raise the limit on processes (ulimit -u, TasksMax=) or on memory"
#define RELOAD_GAP 250 /* ms after a reload in which further requests are merged into one */

static const int signals[] = {SIGTERM, SIGINT, SIGHUP};

struct service {
    uv_loop_t loop;
    uv_signal_t signals[COUNT_OF(signals)];
    uv_timer_t ticker, watchdog, reloader;
    uv_idle_t stopper;
    uv_work_t first_work;

    const struct arguments *arguments;
    const struct role *role;
    void *state; /* The role's, once it has started. */
    struct configuration *configuration;
    struct catalog_loader *loader; /* While loading. */
    bool in_reload_gap, load_again, stopping, signalled;
    int status;
};

static void stop(uv_idle_t *stopper)
{
    struct service *service = stopper->loop->data;
    sd_notify(0, "STOPPING=1");
    if (service->state)
        service->role->stop(service->state);
    /* The signals stay caught, so that a second one does not cut the last commit short. */
    for (size_t i = 0; i < COUNT_OF(signals); i++)
        uv_unref((uv_handle_t *)&service->signals[i]);
    if (service->loader)
        catalog_cancel(service->loader);
    uv_close((uv_handle_t *)&service->reloader, NULL);
    uv_close((uv_handle_t *)&service->ticker, NULL);
    uv_close((uv_handle_t *)&service->watchdog, NULL);
    uv_close((uv_handle_t *)stopper, NULL);
}

void service_finish(struct service *service, int status)
{
    if (service->stopping)
        return;
    service->stopping = true;
    service->status = status;
    uv_idle_start(&service->stopper, stop);
}

static void notify(struct service *service, const char *state)
{
    SCOPED_BUFFER(status);
    service->role->describe(service->state, &status);
    sd_notifyf(0, "%sSTATUS=%s", state, buffer_text(&status));
}

static void on_tick(uv_timer_t *ticker)
{
    struct service *service = ticker->loop->data;
    if (service->stopping) /* Perhaps without having started. */
        return;
    if (service->role->tick)
        service->role->tick(service->state);
    notify(service, "");
    malloc_trim(0); /* What a flood took goes back to the machine. */
}

static void on_watchdog(uv_timer_t *watchdog)
{
    (void)watchdog;
    sd_notify(0, "WATCHDOG=1");
}

static void adopt(struct service *service, struct configuration *configuration)
{
    configuration_free(service->configuration);
    service->configuration = configuration;
    uint64_t rescan = (uint64_t)configuration->settings->rescan;
    uv_timer_start(&service->ticker, on_tick, rescan, rescan);
}

static void start(struct service *service, struct configuration *configuration,
                  struct problem *problem)
{
    if (configuration)
        adopt(service, configuration);
    if (configuration && !service->role) {
        service_finish(service, check_run(service->arguments, configuration));
    } else if (configuration &&
               (service->state = service->role->start(service, &service->loop, service->arguments,
                                                      configuration, problem))) {
        notify(service, "READY=1\n");
    } else {
        log_error("%s", problem->text);
        service_finish(service, EXIT_TROUBLE);
    }
}

static void reload(struct service *service, struct configuration *configuration,
                   struct problem *problem)
{
    if (configuration && service->role->reconfigure(service->state, configuration, problem)) {
        adopt(service, configuration);
        log_notice("reloaded: %zu solvers, %zu queues", configuration->catalog->solver_count,
                   configuration->queues->count);
    } else {
        log_error("not reloaded, and the old settings stay in force: %s", problem->text);
        configuration_free(configuration);
    }
    notify(service, "READY=1\n");
}

static void load(struct service *service);

static void on_reload_gap_over(uv_timer_t *reloader)
{
    struct service *service = reloader->loop->data;
    service->in_reload_gap = false;
    if (service->load_again)
        load(service);
}

static void on_loaded(void *context, struct configuration *configuration,
                      const struct problem *failure)
{
    struct service *service = context;
    struct problem problem = *failure;
    service->loader = NULL;
    service->in_reload_gap = service->state && !service->stopping;
    if (service->in_reload_gap)
        uv_timer_start(&service->reloader, on_reload_gap_over, RELOAD_GAP, 0);
    if (service->stopping)
        configuration_free(configuration);
    else if (service->state)
        reload(service, configuration, &problem);
    else
        start(service, configuration, &problem);
    if (service->load_again)
        load(service);
}

static void load(struct service *service)
{
    /* The files may have changed since they were read. */
    service->load_again = service->loader || service->in_reload_gap;
    if (service->load_again || service->stopping)
        return;
    if (service->state) {
        sd_notify(0, "RELOADING=1");
        service->role->stop_idle(service->state);
    }
    service->loader = configuration_load(&service->loop, service->arguments, service->configuration,
                                         on_loaded, service);
}

static void on_signal(uv_signal_t *handle, int signal)
{
    struct service *service = handle->loop->data;
    service->signalled |= signal != SIGHUP;
    if (signal == SIGHUP) {
        load(service);
    } else if (!service->stopping) {
        log_notice(service->state ? "stopping; unfinished jobs will be run again"
                                  : "stopping before the settings and plugins are loaded");
        service_finish(service, service->role ? EXIT_OK : EXIT_TROUBLE);
    }
}

static void mask_signals(int how)
{
    sigset_t set;
    sigemptyset(&set);
    for (size_t i = 0; i < COUNT_OF(signals); i++)
        sigaddset(&set, signals[i]);
    pthread_sigmask(how, &set, NULL);
}

void service_hold_signals(void)
{
    mask_signals(SIG_BLOCK);
}

static void on_pool_abort(int signal)
{
    (void)signal;
    static const char line[] = "spoold: error: " NO_THREAD "\n";
    ssize_t written = write(STDERR_FILENO, line, sizeof line - 1);
    (void)written;
    _exit(EXIT_TROUBLE);
}

static void do_nothing(uv_work_t *work)
{
    (void)work;
}

/* libuv makes its threads for the first piece of work, and aborts if it cannot. So that comes now,
 * before any worker has taken their room. */
static bool start_threads(struct service *service)
{
    int error = log_as_daemon();
    if (error) {
        log_error(NO_THREAD ": %s", strerror(-error));
        return false;
    }
    struct sigaction before;
    setenv("UV_THREADPOOL_SIZE", POOL_THREADS, false);
    sigaction(SIGABRT, &(struct sigaction){.sa_handler = on_pool_abort}, &before);
    uv_queue_work(&service->loop, &service->first_work, do_nothing, NULL);
    sigaction(SIGABRT, &before, NULL);
    return true;
}

/* A slow reader gets every line, unless somebody is waiting for the daemon to stop. */
static void finish_log(const struct service *service)
{
    sigset_t pending;
    while (log_flush() && !service->signalled && sigpending(&pending) == 0 &&
           !sigismember(&pending, SIGTERM) && !sigismember(&pending, SIGINT))
        continue;
}

static void open_handles(struct service *service)
{
    uv_loop_t *loop = &service->loop;
    loop->data = service;
    uv_idle_init(loop, &service->stopper);
    uv_timer_init(loop, &service->ticker);
    uv_timer_init(loop, &service->watchdog);
    uv_timer_init(loop, &service->reloader);
    for (size_t i = 0; i < COUNT_OF(signals); i++) {
        uv_signal_init(loop, &service->signals[i]);
        uv_signal_start(&service->signals[i], on_signal, signals[i]);
    }
    uint64_t microseconds;
    if (sd_watchdog_enabled(0, &microseconds) > 0)
        uv_timer_start(&service->watchdog, on_watchdog, 0, microseconds / 3000 + 1);
}

int service_run(const struct arguments *arguments, const struct role *role)
{
    struct service service = {.arguments = arguments, .role = role};
    if (!event_loop_init(&service.loop) || (role && !start_threads(&service)))
        return EXIT_TROUBLE;
    open_handles(&service);
    mask_signals(SIG_UNBLOCK);
    load(&service);
    uv_run(&service.loop, UV_RUN_DEFAULT);
    mask_signals(SIG_BLOCK); /* Closing their handles would let them kill again. */

    if (role && service.state)
        role->free(service.state);
    configuration_free(service.configuration);
    for (size_t i = 0; i < COUNT_OF(signals); i++)
        uv_close((uv_handle_t *)&service.signals[i], NULL);
    uv_run(&service.loop, UV_RUN_DEFAULT);
    if (uv_loop_close(&service.loop) != 0) {
        log_error("the event loop did not close; this is a bug");
        service.status = EXIT_TROUBLE;
    }
    finish_log(&service);
    return service.status;
}
