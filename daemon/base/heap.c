#include "base/heap.h"

#include "base/memory.h"

#include <stdbool.h>

static bool before(const struct heap_node *a, const struct heap_node *b)
{
    return a->key != b->key ? a->key < b->key : a->order < b->order;
}

static void put(struct heap *heap, size_t place, struct heap_node *node)
{
    heap->nodes[place] = node;
    node->place = place;
}

/* Moves the hole at `place` up or down to where `node` belongs. */
static void fill_hole(struct heap *heap, size_t place, struct heap_node *node)
{
    for (; place > 0 && before(node, heap->nodes[(place - 1) / 2]); place = (place - 1) / 2)
        put(heap, place, heap->nodes[(place - 1) / 2]);

    for (size_t child; (child = 2 * place + 1) < heap->count; place = child) {
        if (child + 1 < heap->count && before(heap->nodes[child + 1], heap->nodes[child]))
            child++;
        if (!before(heap->nodes[child], node))
            break;
        put(heap, place, heap->nodes[child]);
    }
    put(heap, place, node);
}

void heap_add(struct heap *heap, struct heap_node *node, int64_t key)
{
    if (heap->count == heap->capacity) {
        heap->capacity = 2 * heap->capacity + 16;
        heap->nodes = memory_resize(heap->nodes, heap->capacity, sizeof(struct heap_node *));
    }
    node->key = key;
    node->order = heap->added++;
    fill_hole(heap, heap->count++, node);
}

void heap_remove(struct heap *heap, struct heap_node *node)
{
    struct heap_node *last = heap->nodes[--heap->count];
    if (last != node)
        fill_hole(heap, node->place, last);
}

void heap_free(struct heap *heap)
{
    free(heap->nodes);
    *heap = (struct heap){0};
}
