/* The spool's side of a cluster: it takes the tasks that the pool's own workers leave waiting, and
 * sends out as many as the joined machines can run.
 *
 * Nothing that befalls the broker or a machine fails a task. It goes back to the pool; and if it
 * can run neither here nor there, it is postponed with the reason. */
#ifndef CLUSTER_DISPATCHER_H
#define CLUSTER_DISPATCHER_H

#include "cluster/access.h"
#include "cluster/roster.h"
#include "pool/pool.h"

struct dispatcher;

/* Valid until the loop next runs. */
struct dispatcher_stats {
    struct url_text url;
    const char *trouble; /* Why the broker cannot be used, or NULL. */
    const struct roster *roster;
    size_t in_flight;
    uint64_t sent, lost; /* Job requests, and jobs whose machine went silent, ever. */
};

/* The broker's state or the machines have changed, and with them the pool's capacity. */
typedef void dispatcher_changed(void *context);

/* `lease` is how many ms a machine may be silent before its jobs go to another. */
struct dispatcher *dispatcher_open(uv_loop_t *loop, struct pool *pool, const struct access *access,
                                   int64_t lease, dispatcher_changed *changed, void *context);
void dispatcher_configure(struct dispatcher *dispatcher, const struct access *access,
                          int64_t lease);

struct dispatcher_stats dispatcher_stats(const struct dispatcher *dispatcher);

/* Hands every task back, so it comes before the pool's stop. Not from inside a task's `done`. */
void dispatcher_close(struct dispatcher *dispatcher);

#endif
