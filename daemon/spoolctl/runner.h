/* What the commands that run plugins start with: a loop, a pool, and the solvers that are
 * installed. */
#ifndef SPOOLCTL_RUNNER_H
#define SPOOLCTL_RUNNER_H

#include "catalog/loader.h"

#define RUNNER_PLUGINS_FLAG(variable)                                                    \
    {                                                                                    \
        .name = "plugins", .argument = "DIR", .help = "also load the *.so files in DIR", \
        .value = (variable)                                                              \
    }

#define RUNNER_CONFIG_FLAG(variable)                                                           \
    {                                                                                          \
        .name = "config", .argument = "FILE",                                                  \
        .help = "take the plugins, programs and limits of these settings", .value = (variable) \
    }

/* Any of these may be left out. */
struct runner_request {
    const char *config, *plugins;
    const char *solver; /* The only one needed: the catalog may lack the others. */
    bool unconfined;
    bool default_limits; /* The job has them, so the worker that loads its solver can run it. */
};

struct runner {
    uv_loop_t loop;
    struct layout layout;
    struct pool *pool; /* It runs one job at a time, until it is resized. */
    struct settings *settings;
    struct catalog *catalog;
};

/* Reports its own failure, and each plugin that cannot be loaded. `runner` must be zeroed. */
MUST_USE bool runner_open(struct runner *runner, const struct runner_request *request);

/* Ends the workers, and shows the last that they have printed. */
void runner_close(struct runner *runner);

#endif
