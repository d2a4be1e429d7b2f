/* A joined machine's side of a cluster: it says what it offers, and pulls from JetStream as many
 * jobs as its free workers can run. It serves every spool that uses the broker.
 *
 * A leased job fetches its input, runs in the pool, and reports its outcome until the daemon has
 * it. It is dropped, even in mid-run, once the daemon no longer wants it or is gone. */
#ifndef CLUSTER_MACHINE_H
#define CLUSTER_MACHINE_H

#include "catalog/queues.h"
#include "cluster/connection.h"

struct machine_stats {
    const char *error; /* Why the broker cannot be used, or NULL. */
    size_t workers, busy;
    uint64_t finished;
};

/* `program` is the worker's path, and must outlast the machine. Configure it at once. */
struct machine *machine_open(uv_loop_t *loop, const char *program);

/* Jobs under way keep their plugins and limits. */
void machine_configure(struct machine *machine, const struct access *access, size_t workers,
                       const struct queues *queues);

void machine_stop_idle(struct machine *machine);
struct machine_stats machine_stats(const struct machine *machine);

/* Gives its jobs back and leaves. Free it once the loop has run out. */
void machine_stop(struct machine *machine);
void machine_free(struct machine *machine);

#endif
