#include "spoolctl/runner.h"

#include "base/log.h"
#include "base/memory.h"
#include "pool/event_loop.h"
#include "settings/file.h"
#include "spoolctl/unconfined.h"

static struct catalog *load(struct runner *runner, const struct runner_request *request,
                            struct problem *problem)
{
    struct settings *settings = runner->settings =
        request->config ? settings_read(request->config, problem) : settings_default();
    if (!settings || !layout_find(&runner->layout, problem))
        return NULL;
    if (request->plugins) {
        free(settings->plugins);
        settings->plugins = memory_string(request->plugins);
        runner->layout.prefers_own = true;
    }
    if (request->unconfined) {
        log_warning("outside the sandbox: each plugin runs with all your rights, and no limit on "
                    "time or memory");
        runner->layout.read_manifest = unconfined_read_manifest;
    }
    struct catalog *catalog =
        request->solver && !settings->plugins && !request->config
            ? catalog_load_bundled_now(&runner->loop, &runner->layout, request->solver)
            : NULL;
    return catalog ? catalog : catalog_load_now(&runner->loop, &runner->layout, settings, problem);
}

bool runner_open(struct runner *runner, const struct runner_request *request)
{
    if (!event_loop_init(&runner->loop))
        return false;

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
    catalog_free(runner->catalog);
    settings_free(runner->settings);
    uv_loop_close(&runner->loop);
}
