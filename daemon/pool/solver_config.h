/* All that decides a job's outcome apart from its input: the plugin, its options and the limits.
 *
 * A config never changes, and a worker serves just one. A reload makes new configs, while the jobs
 * under way hold on to their old ones. References are counted on the loop's thread only. */
#ifndef POOL_SOLVER_CONFIG_H
#define POOL_SOLVER_CONFIG_H

#include "host/limits.h"
#include "host/manifest.h"

struct solver_config {
    size_t references;
    char *path;
    char solver[MANIFEST_NAME_SIZE], version[MANIFEST_NAME_SIZE]; /* Empty if not yet known. */
    char *options;                                                /* Lines of "key=value". */
    struct limits limits;
};

/* `manifest` is NULL for a plugin that has yet to be asked for it. */
struct solver_config *solver_config_new(const char *path, const struct manifest *manifest,
                                        const char *options, struct limits limits);
struct solver_config *solver_config_hold(struct solver_config *config);
void solver_config_release(struct solver_config *config);

#endif
