/* What a joined machine can solve, and the configs that job requests call for there.
 *
 * A solver's limits on this machine are those of its own queue. Job requests that ask for the same
 * thing get the same config, and so share workers. */
#ifndef CLUSTER_OFFERS_H
#define CLUSTER_OFFERS_H

#include "catalog/queues.h"
#include "cluster/message.h"

/* A zeroed one offers nothing. */
struct offers {
    struct queues *queues;
    struct solver_config **configs;
    size_t config_count;
};

/* Replaces what it offers, and lists that in `presence`. */
void offers_set(struct offers *offers, struct queues *queues, struct presence *presence);

/* With the lower of the job request's limits and the machine's. NULL if the machine lacks that
 * version of the solver, or cannot meet the job request's needs. Hold it to keep it. */
struct solver_config *offers_config(struct offers *offers, const struct request *request);

/* Forgets the configs that nobody holds. */
void offers_trim(struct offers *offers);

void offers_free(struct offers *offers);

#endif
