/* What the commands that run plugins start with: a loop, and the solvers that are installed. */
#ifndef SPOOLCTL_RUNNER_H
#define SPOOLCTL_RUNNER_H

#include "catalog/catalog.h"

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

struct runner {
    struct settings *settings;
    uv_loop_t loop;
    struct layout layout;
    struct catalog *catalog;
};

/* Reports its own failure, and each plugin that cannot be loaded. Any of the three may be NULL.
 * Unless `solver` is NULL, it is the only one needed, and the catalog may lack the others. */
MUST_USE bool runner_open(struct runner *runner, const char *config, const char *plugins,
                          const char *solver);
void runner_close(struct runner *runner);

#endif
