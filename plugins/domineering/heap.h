/* Sums of regions whose values are known, with Alice to move. */
#ifndef DOMINEERING_HEAP_H
#define DOMINEERING_HEAP_H

#include "domineering/region.h"
#include "domineering/value.h"

struct value heap_total(struct values *values, struct regions heap, enum accuracy accuracy);

/* Whether Alice wins, and unless `move` is NULL, how. The exact total can be enormous, so this asks
 * the mean and the temperature first, and then the reduced total. */
bool heap_wins(struct values *values, struct regions heap, struct move *move);

/* Finds a move that takes a heap worth `total` to `goal` or better. */
bool heap_move_to(struct values *values, struct regions heap, struct value total, struct value goal,
                  struct move *move);

#endif
