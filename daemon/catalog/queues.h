/* The queues that the settings and the catalog make together: one for each solver, one for each
 * [queue NAME], and in/ itself. They never change; a reload makes a new set. */
#ifndef CATALOG_QUEUES_H
#define CATALOG_QUEUES_H

#include "base/buffer.h"
#include "catalog/catalog.h"
#include "pool/solver_config.h"
#include "settings/settings.h"
#include "spool/workflow.h"

struct queue_config {
    char name[MANIFEST_NAME_SIZE];
    struct solver_config *solver; /* NULL for in/ itself, and with a problem. */
    char *problem;                /* Why its jobs must wait: a solver is not loaded. Or NULL. */
    uint64_t max_input;           /* For in/ itself, the most that any probed queue takes. */
    struct workflow workflow;     /* For its own folders, not for what is routed to it. */
    int64_t settle, resume_wait;
    int64_t keep; /* 0 is for ever. */
    int64_t priority;
    int64_t workers; /* The most jobs that it runs at once, here and elsewhere; or 0. */
};

struct queues {
    size_t references;
    struct queue_config root;
    const struct queue_config **probed; /* The own queues of the solvers that have a probe. */
    size_t probed_count;
    size_t count;
    struct queue_config queue[]; /* By name. */
};

/* The keys that a queue has besides `solver` and the limits. Ends with a row whose key is NULL. */
extern const struct setting_row queue_rows[];

/* A queue whose solver is unknown is an error. One whose solver is a broken plugin only has a
 * problem, so that the other queues run on. */
MUST_USE struct queues *queues_make(const struct settings *settings, const struct catalog *catalog,
                                    struct problem *problem);
struct queues *queues_hold(struct queues *queues);
void queues_release(struct queues *queues);

const struct queue_config *queues_find(const struct queues *queues, const char *name);

struct queue_config queue_config_copy(const struct queue_config *config);
void queue_config_free(struct queue_config *config);

/* Sets a limit or one of the solver's options: a key of a queue, or of `spoolctl solve -o`. */
MUST_USE bool queues_set_key(struct limits *limits, struct buffer *options,
                             const struct manifest *manifest, const char *key, const char *value,
                             struct problem *problem);

#endif
