/* What a joined machine can solve, and the recipes that tickets call for there.
 *
 * A solver's limits on this machine are those of its own queue. Tickets that ask for the same thing
 * get the same recipe, and so share workers. */
#ifndef CLUSTER_OFFERS_H
#define CLUSTER_OFFERS_H

#include "catalog/queues.h"
#include "cluster/letter.h"

/* A zeroed one offers nothing. */
struct offers {
    struct queues *queues;
    struct recipe **recipes;
    size_t recipe_count;
};

/* Replaces what it offers, and lists that in `presence`. */
void offers_set(struct offers *offers, struct queues *queues, struct presence *presence);

/* With the lower of the ticket's limits and the machine's. NULL if the machine lacks that version
 * of the solver, or cannot meet the ticket's needs. Hold it to keep it. */
struct recipe *offers_recipe(struct offers *offers, const struct ticket *ticket);

/* Forgets the recipes that nobody holds. */
void offers_trim(struct offers *offers);

void offers_free(struct offers *offers);

#endif
