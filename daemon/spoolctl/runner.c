#include "spoolctl/runner.h"

#include "base/log.h"
#include "base/memory.h"
#include "pool/event_loop.h"
#include "settings/file.h"
#include "spoolctl/unconfined.h"

/* One worker in place of one for each plugin. NULL on any failure, which a full load explains. */
static struct catalog *load_bundled(struct runner *runner, struct catalog_request request)
{
    if (!manifest_name_valid(request.solver))
        return NULL;
    request.bundled_only = true;
    struct catalog *catalog = catalog_load_now(&runner->loop, &request, &(struct problem){0});
    if (catalog && catalog_find(catalog, request.solver, NULL))
        return catalog;
    catalog_free(catalog);
    return NULL;
}

static struct catalog *load(struct runner *runner, const struct runner_request *needs,
                            struct problem *problem)
{
    struct settings *settings = runner->settings =
        needs->config ? settings_read(needs->config, problem) : settings_default();
    if (!settings || !layout_find(&runner->layout, problem))
        return NULL;
    if (needs->plugins) {
        free(settings->plugins);
        settings->plugins = memory_string(needs->plugins);
    }
    if (needs->unconfined)
        log_warning("outside the sandbox: each plugin runs with all your rights, and no limit on "
                    "time or memory");
    const struct catalog_request request = {
        .layout = &runner->layout,
        .settings = settings,
        .solver = needs->solver,
        .prefers_own = needs->plugins != NULL,
        .read_manifest = needs->unconfined ? unconfined_read_manifest : NULL,
        .pool = needs->default_limits ? runner->pool : NULL,
    };
    struct catalog *catalog =
        needs->solver && !needs->plugins && !needs->config ? load_bundled(runner, request) : NULL;
    return catalog ? catalog : catalog_load_now(&runner->loop, &request, problem);
}

bool runner_open(struct runner *runner, const struct runner_request *request)
{
    if (!event_loop_init(&runner->loop))
        return false;
    runner->pool = pool_open(&runner->loop, runner->layout.worker, 1);

    struct problem problem;
    runner->catalog = load(runner, request, &problem);
    if (!runner->catalog) {
        log_error("%s", problem.text);
        runner_close(runner);
        return false;
    }
    for (size_t i = 0; i < runner->catalog->broken_count; i++)
        log_warning("%s", runner->catalog->broken[i].problem.text);
    for (size_t i = 0; i < runner->catalog->solver_count; i++)
        runner->catalog->solvers[i]->echo = true;
    return true;
}

void runner_close(struct runner *runner)
{
    pool_stop(runner->pool);
    uv_run(&runner->loop, UV_RUN_DEFAULT);
    pool_free(runner->pool);
    catalog_free(runner->catalog);
    settings_free(runner->settings);
    uv_loop_close(&runner->loop);
}
