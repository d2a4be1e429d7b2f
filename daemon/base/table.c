#include "base/table.h"

#include "base/memory.h"

#include <string.h>

uint64_t table_hash(const char *name)
{
    uint64_t hash = 0xcbf29ce484222325;
    for (; *name; name++)
        hash = (hash ^ (unsigned char)*name) * 0x100000001b3;
    return hash;
}

static size_t bucket_of(const struct table *table, uint64_t hash)
{
    return (size_t)(hash ^ hash >> 32) & (table->capacity - 1);
}

static void link_node(struct table *table, struct table_node *node)
{
    struct table_node **bucket = &table->buckets[bucket_of(table, node->hash)];
    node->next = *bucket;
    *bucket = node;
}

static void grow(struct table *table)
{
    struct table old = *table;
    table->capacity = old.capacity ? 2 * old.capacity : 16;
    table->buckets = memory_zeroed(table->capacity * sizeof(struct table_node *));
    for (size_t i = 0; i < old.capacity; i++) {
        for (struct table_node *node = old.buckets[i], *next; node; node = next) {
            next = node->next;
            link_node(table, node);
        }
    }
    free(old.buckets);
}

void table_add(struct table *table, struct table_node *node, const char *name)
{
    if (table->count == table->capacity)
        grow(table);
    *node = (struct table_node){.name = name, .hash = table_hash(name)};
    link_node(table, node);
    table->count++;
}

void table_remove(struct table *table, struct table_node *node)
{
    struct table_node **link = &table->buckets[bucket_of(table, node->hash)];
    while (*link != node)
        link = &(*link)->next;
    *link = node->next;
    table->count--;
}

struct table_node *table_find(const struct table *table, const char *name)
{
    if (table->count == 0)
        return NULL;
    uint64_t hash = table_hash(name);
    struct table_node *node = table->buckets[bucket_of(table, hash)];
    while (node && (node->hash != hash || strcmp(node->name, name) != 0))
        node = node->next;
    return node;
}

struct table_node *table_next(const struct table *table, const struct table_node *node)
{
    if (node && node->next)
        return node->next;
    for (size_t i = node ? bucket_of(table, node->hash) + 1 : 0; i < table->capacity; i++)
        if (table->buckets[i])
            return table->buckets[i];
    return NULL;
}

void table_free(struct table *table)
{
    free(table->buckets);
    *table = (struct table){0};
}

void table_free_all(struct table *table, void (*free_node)(struct table_node *node))
{
    for (struct table_node *node = table_next(table, NULL), *next; node; node = next) {
        next = table_next(table, node);
        free_node(node);
    }
    table_free(table);
}
