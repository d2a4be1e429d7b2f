/* All that decides a job's outcome apart from its input: the plugin, its options and the limits.
 *
 * A config never changes. A reload makes new configs, while the jobs under way
 * hold on to their old ones. References are counted on the loop's thread only. */
#ifndef POOL_SOLVER_CONFIG_H
#define POOL_SOLVER_CONFIG_H

#include "host/limits.h"
#include "pool/solver.h"

struct solver_config {
    size_t references;
    struct solver *code;
    char solver[MANIFEST_NAME_SIZE], version[MANIFEST_NAME_SIZE]; /* Empty if not yet known. */
    char *options;                                                /* Lines of "key=value". */
    struct limits limits;
    bool has_probe, has_complete;
};

/* The options must have been checked against the solver's manifest. */
struct solver_config *solver_config_new(struct solver *solver, const char *options,
                                        struct limits limits);
struct solver_config *solver_config_hold(struct solver_config *config);
void solver_config_release(struct solver_config *config);

#endif
