#include "host/host.h"

#include <dlfcn.h>
#include <errno.h>
#include <string.h>

bool host_open(struct host *host, size_t memory_limit, size_t max_output, struct problem *problem)
{
    host->memory_limit = memory_limit;
    if (!output_open(&host->output, max_output))
        return problem_set(problem, "no address space for max_output: %s", strerror(errno));
    return true;
}

void host_close(struct host *host)
{
    output_close(&host->output);
}

bool host_attach(struct host *host, const struct spoold_plugin *plugin, const char *options,
                 struct problem *problem)
{
    host->plugin = plugin;
    return manifest_read(&host->manifest, plugin, problem) &&
           options_parse(&host->options, &host->manifest, options, problem);
}

bool host_load(struct host *host, const char *path, struct problem *problem)
{
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!library) {
        const char *cause = dlerror(); /* The caller names the plugin, as its user knows it. */
        size_t size = strlen(path);
        return problem_set(problem, "%s",
                           strncmp(cause, path, size) == 0 ? cause + size + strlen(": ") : cause);
    }
    const struct spoold_plugin *plugin = dlsym(library, "spoold_plugin");
    if (!plugin)
        return problem_set(problem, "it has no symbol spoold_plugin; use SPOOLD_PLUGIN()");
    return host_attach(host, plugin, "", problem);
}

/* For a plugin that fails without having said why. */
static void take_status(struct output *output, enum spoold_status status)
{
    if (status == SPOOLD_NO_MEMORY) {
        output->verdict = VERDICT_NO_MEMORY;
        output->diagnostic = (struct diagnostic){0};
    } else if (status == SPOOLD_ERROR) {
        output->verdict = VERDICT_BAD_INPUT;
        diagnostic_set(&output->diagnostic, "the solver rejected the input, and gave no reason");
    } else if (status != SPOOLD_OK) {
        output->verdict = VERDICT_CRASHED;
        diagnostic_set(&output->diagnostic, "crashed: the solver returned the unknown status %d",
                       (int)status);
    }
}

enum verdict host_solve(struct host *host, const char *data, size_t size)
{
    struct output *output = &host->output;
    const struct spoold_input input = {
        .data = data,
        .size = size,
        .options = host->options.values,
        .memory_limit = host->memory_limit,
    };
    output_reset(output);
    enum spoold_status status = host->plugin->process(&input, &output->services);

    if (output->verdict == VERDICT_SOLVED)
        take_status(output, status);
    else if (output->error_offset != SPOOLD_NOWHERE)
        diagnostic_locate(&output->diagnostic, data, size, output->error_offset);
    return output->verdict;
}

enum verdict host_generate(struct host *host, uint64_t seed, uint64_t size)
{
    struct output *output = &host->output;
    output_reset(output);
    enum spoold_status status =
        host->manifest.has_generate
            ? host->plugin->generate(seed, size, &output->services)
            : spoold_error(&output->services, SPOOLD_NOWHERE, "the solver cannot generate inputs");
    if (output->verdict == VERDICT_SOLVED)
        take_status(output, status);
    return output->verdict;
}

int host_probe(const struct host *host, const char *data, size_t size)
{
    if (!host->plugin->probe)
        return 0;
    int score = host->plugin->probe(data, size);
    return score < 0 ? 0 : score > SPOOLD_PROBE_MAX ? SPOOLD_PROBE_MAX : score;
}

bool host_complete(const struct host *host, const char *data, size_t size)
{
    return host->manifest.has_complete && host->plugin->complete(data, size);
}
