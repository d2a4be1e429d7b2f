/* All that a start or a reload reads: the flags over the settings file, the plugins, and the queues
 * that they make. It is loaded whole or not at all, and then never changes. */
#ifndef SPOOLD_CONFIGURATION_H
#define SPOOLD_CONFIGURATION_H

#include "catalog/loader.h"
#include "catalog/queues.h"
#include "cluster/access.h"

/* The command line, and where the programs are. A flag that was not given is NULL. */
struct arguments {
    const char *config, *spool, *plugins;
    bool join, once;
    struct layout layout;
};

struct configuration {
    struct settings *settings;
    struct catalog *catalog;
    struct queues *queues;
    struct access access; /* To the broker, if there is one. */
};

/* Gets the configuration to keep, or NULL and the reason. */
typedef void configuration_loaded(void *context, struct configuration *configuration,
                                  const struct problem *problem);

/* `loaded` is called at once, and NULL returned; or later on the loop, and until then the loader
 * may be cancelled. Plugins that fail are logged. `previous` is the one in force, or NULL. */
struct catalog_loader *configuration_load(uv_loop_t *loop, const struct arguments *arguments,
                                          const struct configuration *previous,
                                          configuration_loaded *loaded, void *context);

void configuration_free(struct configuration *configuration);

#endif
