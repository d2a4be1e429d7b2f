/* Finds items by name. The nodes live inside the items. A zeroed table is empty and ready. */
#ifndef BASE_TABLE_H
#define BASE_TABLE_H

#include <stddef.h>
#include <stdint.h>

struct table_node {
    struct table_node *next;
    const char *name;
    uint64_t hash;
};

struct table {
    struct table_node **buckets;
    size_t count, capacity;
};

/* FNV-1a. It is part of the shortened form of long file names, so it must not change. */
uint64_t table_hash(const char *name);

/* `name` must not be in the table, and must last as long as the node. */
void table_add(struct table *table, struct table_node *node, const char *name);
void table_remove(struct table *table, struct table_node *node);
struct table_node *table_find(const struct table *table, const char *name);

/* The node after `node` in no particular order, or the first one if `node` is NULL. Removing a
 * node does not disturb that order. */
struct table_node *table_next(const struct table *table, const struct table_node *node);

void table_free(struct table *table);

/* The same, after it has passed each node to `free_node`. */
void table_free_all(struct table *table, void (*free_node)(struct table_node *node));

#endif
