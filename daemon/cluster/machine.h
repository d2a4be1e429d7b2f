/* A joined machine's side of a cluster: it says what it offers, and takes from the solvers' queues
 * as much as its free workers can run. It serves every spool that uses the broker. */
#ifndef CLUSTER_MACHINE_H
#define CLUSTER_MACHINE_H

#include "catalog/queues.h"
#include "cluster/access.h"

#include <uv.h>

struct machine;

struct machine_stats {
    const char *trouble; /* Why the broker cannot be used, or NULL. */
    size_t workers, busy;
    uint64_t finished;
};

/* `program` is the worker's path, and must outlast the machine. Configure it before the loop runs.
 */
struct machine *machine_open(uv_loop_t *loop, const char *program, const struct access *access);

/* Jobs under way keep their plugins and limits. */
void machine_configure(struct machine *machine, const struct access *access,
                       const struct settings *settings, struct queues *queues);

void machine_stop_idle(struct machine *machine);

/* Forgets the solver configs that no job has any more. */
void machine_trim(struct machine *machine);

struct machine_stats machine_stats(const struct machine *machine);

/* Gives its jobs back and leaves. Free it once the loop has run out. */
void machine_stop(struct machine *machine);
void machine_free(struct machine *machine);

#endif
