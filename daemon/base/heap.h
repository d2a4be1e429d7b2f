/* A priority queue whose nodes live inside its items. A zeroed heap is empty and ready. */
#ifndef BASE_HEAP_H
#define BASE_HEAP_H

#include <stddef.h>
#include <stdint.h>

struct heap_node {
    int64_t key;
    uint64_t order;
    size_t place;
};

struct heap {
    struct heap_node **nodes;
    size_t count, capacity;
    uint64_t added;
};

void heap_add(struct heap *heap, struct heap_node *node, int64_t key);
void heap_remove(struct heap *heap, struct heap_node *node);

/* The node with the least key, and among those the one added first; NULL if there is none. */
static inline struct heap_node *heap_first(const struct heap *heap)
{
    return heap->count > 0 ? heap->nodes[0] : NULL;
}

void heap_free(struct heap *heap);

#endif
