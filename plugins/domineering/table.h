/* The search's transposition table. It holds each key whole, so it may forget but never errs.
 *
 * It starts small and grows up to a quarter of the job's memory. When it can grow no more, the
 * results that took the least work give way.
 */
#ifndef DOMINEERING_TABLE_H
#define DOMINEERING_TABLE_H

#include "domineering/budget.h"

/* All zeros is an empty table. */
struct table {
    uint64_t *words;
    size_t width; /* Of a key, in words. */
    size_t buckets, filled;
};

/* Makes the table ready for keys of this width. It keeps what it holds if it can. */
void table_prepare(struct table *table, struct budget *budget, size_t width);
void table_release(struct table *table, struct budget *budget);

bool table_recall(const struct table *table, const uint64_t *key, bool *won);

/* Does nothing once the job has halted. `work` is at least 1. */
void table_keep(struct table *table, struct budget *budget, const uint64_t *key, bool won,
                uint64_t work);

#endif
