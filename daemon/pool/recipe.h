/* All that decides a job's outcome apart from its input: the plugin, its options and the limits.
 *
 * A recipe never changes, and a worker serves just one. A reload makes new recipes, while the jobs
 * under way hold on to their old ones. References are counted on the loop's thread only. */
#ifndef POOL_RECIPE_H
#define POOL_RECIPE_H

#include "host/limits.h"
#include "host/manifest.h"

struct recipe {
    size_t references;
    char *path;
    char solver[MANIFEST_NAME_SIZE], version[MANIFEST_NAME_SIZE]; /* Empty if not yet known. */
    char *options;                                                /* Lines of "key=value". */
    struct limits limits;
};

/* `manifest` is NULL for a plugin that has yet to be asked for it. */
struct recipe *recipe_new(const char *path, const struct manifest *manifest, const char *options,
                          struct limits limits);
struct recipe *recipe_hold(struct recipe *recipe);
void recipe_release(struct recipe *recipe);

#endif
