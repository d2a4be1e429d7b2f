/* The spool's side of a cluster: the executor that sends tasks to the joined machines, as many as
 * they can run.
 *
 * Nothing that befalls the broker or a machine fails a task. It is returned; and if it can run
 * neither here nor there, it is postponed with the reason. */
#ifndef CLUSTER_DISPATCHER_H
#define CLUSTER_DISPATCHER_H

#include "cluster/access.h"
#include "cluster/roster.h"
#include "pool/executor.h"

#include <uv.h>

struct dispatcher;

/* Valid until the loop next runs. */
struct dispatcher_stats {
    struct url_text url;
    const char *trouble; /* Why the broker cannot be used, or NULL. */
    const struct roster *roster;
    size_t in_flight;
    uint64_t sent, lost; /* Job requests, and jobs whose machine went silent, ever. */
};

/* The broker's state or the machines have changed. */
typedef void dispatcher_changed(void *context);

/* Configure it before the loop runs. */
struct dispatcher *dispatcher_open(uv_loop_t *loop, const struct access *access,
                                   dispatcher_changed *changed, void *context);
void dispatcher_configure(struct dispatcher *dispatcher, const struct access *access,
                          const struct settings *settings);
struct executor *dispatcher_executor(struct dispatcher *dispatcher);

struct dispatcher_stats dispatcher_stats(const struct dispatcher *dispatcher);

/* Returns every task. Not from inside a task's `done`. */
void dispatcher_close(struct dispatcher *dispatcher);

#endif
