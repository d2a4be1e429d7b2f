/* Finds the solver that recognises an input, by asking every probe. */
#ifndef CATALOG_ROUTER_H
#define CATALOG_ROUTER_H

#include "catalog/queues.h"
#include "pool/pool.h"

struct route;

/* `queue` is the one taker's own queue, valid until the route is freed. Or it is NULL, and the
 * callee takes over `failure`: a refusal that names the queues, or a postponement. */
typedef void route_found(void *context, const struct queue_config *queue, struct outcome *failure);

/* `advice` tells the user how to choose, and is followed by a list of names. Returns NULL if there
 * is no probe to wait for: `found` has then been called already. */
struct route *route_start(struct pool *pool, struct queues *queues, const struct payload *input,
                          const char *advice, route_found *found, void *context);

/* Once `found` has been called, even from inside it; or once the pool has stopped. */
void route_free(struct route *route);

#endif
