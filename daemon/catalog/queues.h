/* The queues that the settings and the catalog make together: one for each solver, and one for
 * each [queue NAME]. They never change; a reload makes a new set. */
#ifndef CATALOG_QUEUES_H
#define CATALOG_QUEUES_H

#include "base/buffer.h"
#include "catalog/catalog.h"
#include "pool/solver_config.h"
#include "settings/settings.h"

struct queue_config {
    char name[MANIFEST_NAME_SIZE];
    struct solver_config *config;
    struct solver_config
        *probe; /* Only in a solver's own queue, and only if the solver has a probe. */
    /* With a probe: a twin of `config` for the files of in/ itself. The pool gives turns by config,
     * and in/ is a queue like any other. */
    struct solver_config *routed;
};

struct queues {
    size_t references;
    size_t count;
    struct queue_config queue[];
};

/* A queue whose solver is unknown is an error, unless some plugin failed to load: then it is only
 * logged and left out, so that the other queues run on. */
MUST_USE struct queues *queues_make(const struct settings *settings, const struct catalog *catalog,
                                    struct problem *problem);
struct queues *queues_hold(struct queues *queues);
void queues_release(struct queues *queues);

const struct queue_config *queues_find(const struct queues *queues, const char *name);

/* Sets a limit or one of the solver's options: a key of a queue, or of `spoolctl solve -o`. */
MUST_USE bool queues_set_key(struct limits *limits, struct buffer *options,
                             const struct manifest *manifest, const char *key, const char *value,
                             struct problem *problem);

#endif
