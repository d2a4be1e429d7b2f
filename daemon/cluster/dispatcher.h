/* The spool's side of a cluster: the executor that sends tasks to the joined machines, as many as
 * they can run.
 *
 * Nothing that befalls the broker or a machine fails a task. It is returned; and if it can run
 * neither here nor there, it is postponed with the reason. Each remote job ends exactly once. */
#ifndef CLUSTER_DISPATCHER_H
#define CLUSTER_DISPATCHER_H

#include "cluster/broker.h"
#include "cluster/roster.h"
#include "pool/executor.h"

/* Valid until the loop next runs. */
struct dispatcher_stats {
    struct broker_state broker;
    const struct list *roster;
    size_t in_flight;
    uint64_t sent, lost; /* Job requests, and jobs whose machine went silent, ever. */
};

/* The broker's state or the machines have changed. */
typedef void dispatcher_changed(void *context);

/* Configure it before the loop runs. */
struct dispatcher *dispatcher_open(uv_loop_t *loop, dispatcher_changed *changed, void *context);
void dispatcher_configure(struct dispatcher *dispatcher, const struct access *access,
                          bool has_local_workers);
struct executor *dispatcher_executor(struct dispatcher *dispatcher);
struct dispatcher_stats dispatcher_stats(const struct dispatcher *dispatcher);

/* Returns every task. Not from inside a task's `done`. */
void dispatcher_close(struct dispatcher *dispatcher);

#endif
