#include "spoold/join.h"

#include "base/escape.h"
#include "base/log.h"
#include "cli/cli.h"
#include "cluster/machine.h"

#include <inttypes.h>

static bool reconfigure(void *state, const struct configuration *configuration,
                        struct problem *problem)
{
    (void)problem;
    machine_configure(state, &configuration->access, (size_t)configuration->settings->workers,
                      configuration->queues);
    return true;
}

static void *start(struct service *service, uv_loop_t *loop, const struct arguments *arguments,
                   const struct configuration *configuration, struct problem *problem)
{
    (void)service;
    log_notice("spoold %s is joining %s: %zu solvers, %" PRId64 " workers", cli_version(),
               configuration->settings->cluster.url, configuration->catalog->solver_count,
               configuration->settings->workers);
    struct machine *machine = machine_open(loop, arguments->layout.worker);
    reconfigure(machine, configuration, problem);
    return machine;
}

static void stop_idle(void *state)
{
    machine_stop_idle(state);
}

static void describe(void *state, struct buffer *to)
{
    struct machine_stats stats = machine_stats(state);
    buffer_format(to, "%zu of %zu workers busy; %" PRIu64 " jobs run", stats.busy, stats.workers,
                  stats.finished);
    if (stats.error) {
        buffer_add_text(to, "; no broker: ");
        escape_text(to, stats.error);
    }
}

static void stop(void *state)
{
    machine_stop(state);
}

static void free_machine(void *state)
{
    machine_free(state);
}

const struct role join_role = {start, reconfigure, stop_idle, NULL, describe, stop, free_machine};
