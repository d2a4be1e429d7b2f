#include "spoolctl/runner.h"

#include "base/log.h"
#include "base/memory.h"
#include "settings/file.h"
#include "spoolctl/unconfined.h"

#include <fcntl.h>
#include <unistd.h>

/* A descriptor of ours must not be taken for a standard one that was closed. Each stand-in is open
 * the wrong way round, so using it fails as it would have. */
static void fill_standard_descriptors(void)
{
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0)
            open("/dev/null", fd == STDIN_FILENO ? O_WRONLY : O_RDONLY);
}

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
    fill_standard_descriptors();
    int error = uv_loop_init(&runner->loop);
    if (error) {
        log_error("cannot make an event loop: %s", uv_strerror(error));
        return false;
    }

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
