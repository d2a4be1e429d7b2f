/* The solvers that are installed. Each plugin is asked for its manifest in a worker of its own, so
 * no plugin's code ever runs in this process. What is loaded is a sealed copy of its file, so a
 * solver's code changes only with the catalog. */
#ifndef CATALOG_CATALOG_H
#define CATALOG_CATALOG_H

#include "pool/layout.h"
#include "pool/solver.h"
#include "settings/settings.h"

#include <uv.h>

/* A plugin that did not load. */
struct broken_plugin {
    char *path;
    struct problem problem; /* "cannot load PATH: CAUSE" */
    /* These are known_identify()'s to tell. Until then its name is taken to be that of its file. */
    char name[MANIFEST_NAME_SIZE];
    bool known, had_probe;
};

struct catalog {
    struct solver **solvers; /* By name. */
    size_t solver_count;
    struct broken_plugin *broken; /* Those with no working earlier version. */
    size_t broken_count;
    size_t unusable_count; /* Programs that cannot run now. They are among the solvers. */
    bool has_landlock;
};

struct catalog_loader;

/* Gets the catalog to keep; or NULL, if a folder cannot be read, no worker can be started, there is
 * no working sandbox, or the load was cancelled. */
typedef void catalog_loaded(void *context, struct catalog *catalog, const struct problem *problem);

/* Loads the bundled plugins, then the settings' plugins and programs. Of two plugins with one
 * name the first is kept. If a plugin does not load, the solver that `previous` has from its path
 * is kept, and that is logged. `loaded` is called later, on the loop. `layout`, `settings` and
 * `previous`, which may be NULL, must last until then, and the loader does. */
struct catalog_loader *catalog_load(uv_loop_t *loop, const struct layout *layout,
                                    const struct settings *settings, const struct catalog *previous,
                                    catalog_loaded *loaded, void *context);

/* Kills the loader's workers, so that `loaded` is called within a turn or two of the loop. */
void catalog_cancel(struct catalog_loader *loader);

/* A first load, for a loop that has nothing else to do yet. */
MUST_USE struct catalog *catalog_load_now(uv_loop_t *loop, const struct layout *layout,
                                          const struct settings *settings, struct problem *problem);

/* A catalog of one bundled solver, which starts one worker and not one for each plugin. It does
 * not tell of Landlock. NULL on any failure, which a full load will explain. */
struct catalog *catalog_load_bundled_now(uv_loop_t *loop, const struct layout *layout,
                                         const char *name);

/* The problem, if one is asked for, names the solvers that there are. */
struct solver *catalog_find(const struct catalog *catalog, const char *name,
                            struct problem *problem);

void catalog_free(struct catalog *catalog);

#endif
