/* Makes a catalog. Each plugin is asked for its manifest in a worker of its own, so no plugin's
 * code ever runs in this process. What is loaded is a sealed copy of its file, so a solver's code
 * changes only with the catalog. */
#ifndef CATALOG_LOADER_H
#define CATALOG_LOADER_H

#include "catalog/catalog.h"
#include "pool/layout.h"
#include "pool/pool.h"
#include "settings/settings.h"

#include <uv.h>

/* What it points to must last until the load has ended. */
struct catalog_request {
    const struct layout *layout;
    const struct settings *settings;
    const struct catalog *previous; /* The one in force, or NULL. */

    /* The rest is for spoolctl, and may be left out. */
    const char *solver; /* The one that is to run, if that is known. */
    bool bundled_only;  /* Load only the bundled file of that solver's name. */
    bool prefers_own;   /* One of the settings' plugins replaces a bundled file of its name. */
    bool (*read_manifest)(struct solver *solver, struct problem *problem); /* With no worker. */
    /* Takes over the worker of `solver`, or else those of the solvers that have a probe. They can
     * run tasks that have the default limits. */
    struct pool *pool;
};

struct catalog_loader;

/* Gets the catalog to keep; or NULL, if a folder cannot be read, no worker can be started, there is
 * no working sandbox, or the load was cancelled. */
typedef void catalog_loaded(void *context, struct catalog *catalog, const struct problem *problem);

/* Loads the bundled plugins, then the settings' plugins and programs. `loaded` is called later, on
 * the loop, and the loader lasts until then. */
struct catalog_loader *catalog_load(uv_loop_t *loop, const struct catalog_request *request,
                                    catalog_loaded *loaded, void *context);

/* Kills the loader's workers, so that `loaded` is called within a turn or two of the loop. */
void catalog_cancel(struct catalog_loader *loader);

/* A first load, for a loop that has nothing else to do yet. */
MUST_USE struct catalog *catalog_load_now(uv_loop_t *loop, const struct catalog_request *request,
                                          struct problem *problem);

#endif
