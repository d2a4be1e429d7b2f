/* The solvers that are installed. loader.h makes a catalog. */
#ifndef CATALOG_CATALOG_H
#define CATALOG_CATALOG_H

#include "pool/solver.h"
#include "settings/settings.h"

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

/* A plugin or a program that may become a solver. */
struct candidate {
    struct solver *solver;
    struct problem problem; /* Empty unless it has failed to load. */
};

struct candidates {
    struct candidate *items;
    size_t count;
    struct words hidden; /* The paths that no solver may read. */
};

/* Of two plugins with one name the first is kept. If a plugin did not load, the solver that
 * `previous`, unless it is NULL, has from its path is kept, and that is logged. Fails if a program
 * has a plugin's name. */
MUST_USE struct catalog *catalog_make(struct candidates *candidates,
                                      const struct settings *settings,
                                      const struct catalog *previous, struct problem *problem);

/* The problem, if one is asked for, names the solvers that there are. */
struct solver *catalog_find(const struct catalog *catalog, const char *name,
                            struct problem *problem);

void catalog_free(struct catalog *catalog);

#endif
