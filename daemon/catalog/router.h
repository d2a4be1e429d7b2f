/* Chooses the solver that recognises an input, from the answers of the probes. */
#ifndef CATALOG_ROUTER_H
#define CATALOG_ROUTER_H

#include "catalog/queues.h"
#include "pool/task.h"

/* Zero it, add the outcome of each of queues->probed, and decide. */
struct route {
    const struct queue_config *best;
    int score;
    size_t takers;
    struct buffer names;    /* Of those with the best score. */
    struct buffer failures; /* What became of the probes that failed. */
    const struct outcome *postponed;
};

/* The outcome must last until route_decide(). */
void route_add(struct route *route, const struct queue_config *queue,
               const struct outcome *outcome);

/* Uses the route up. Returns the one taker's own queue. Or it returns NULL, and sets `failure`: to
 * a postponement, or to a refusal in which `advice` is followed by a list of queues. */
const struct queue_config *route_decide(struct route *route, const struct queues *queues,
                                        const struct payload *input, const char *advice,
                                        struct outcome *failure);

#endif
