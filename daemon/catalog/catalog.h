/* The solvers that are installed. Each plugin is asked for its manifest in a worker of its own, so
 * no plugin's code ever runs in this process. */
#ifndef CATALOG_CATALOG_H
#define CATALOG_CATALOG_H

#include "host/manifest.h"
#include "pool/layout.h"

#include <uv.h>

struct solver {
    char *path;
    struct manifest manifest;
};

struct catalog {
    struct solver *solvers; /* By name. */
    size_t solver_count;
    struct problem *complaints; /* One for each plugin that could not be loaded. */
    size_t complaint_count;
    bool has_landlock;
};

/* Gets the catalog to keep; or NULL, if a folder cannot be read or there is no working sandbox. */
typedef void catalog_loaded(void *context, struct catalog *catalog, const struct problem *problem);

/* Loads the bundled plugins, then those of `folder` unless it is NULL. Of two plugins with one
 * name the first is kept. `loaded` is called later, on the loop. `layout` must last until then. */
void catalog_load(uv_loop_t *loop, const struct layout *layout, const char *folder,
                  catalog_loaded *loaded, void *context);

/* The same, for a loop that has nothing else to do yet. */
MUST_USE struct catalog *catalog_load_now(uv_loop_t *loop, const struct layout *layout,
                                          const char *folder, struct problem *problem);

/* A catalog of one bundled solver, which starts one worker and not one for each plugin. It does
 * not tell of Landlock. NULL on any failure, which a full load will explain. */
struct catalog *catalog_load_bundled_now(uv_loop_t *loop, const struct layout *layout,
                                         const char *name);

/* The problem, if one is asked for, names the solvers that there are. */
const struct solver *catalog_find(const struct catalog *catalog, const char *name,
                                  struct problem *problem);

void catalog_free(struct catalog *catalog);

#endif
