#include "blocks/forest.h"

#include "blocks/pages.h"

enum side { LOWER, UPPER };

/* Block b is node b + 1, so zeroed memory is a forest of lone blocks, and costs nothing until it is
 * used. Node 0 stands for none: writing to it saves a test, and what it holds is never used. */
#define NONE 0

struct forest_node {
    uint32_t parent, child[2];
};

static enum side side_of(const struct forest_node *nodes, uint32_t node)
{
    return nodes[nodes[node].parent].child[UPPER] == node ? UPPER : LOWER;
}

static void attach(struct forest_node *nodes, uint32_t parent, enum side side, uint32_t child)
{
    nodes[parent].child[side] = child;
    nodes[child].parent = parent;
}

/* Lifts a node over its parent, and keeps the order. */
static void rotate(struct forest_node *nodes, uint32_t node)
{
    uint32_t parent = nodes[node].parent;
    enum side side = side_of(nodes, node), other = side == LOWER ? UPPER : LOWER;
    attach(nodes, nodes[parent].parent, side_of(nodes, parent), node);
    attach(nodes, parent, side, nodes[node].child[other]);
    attach(nodes, node, other, parent);
}

/* Makes a node its tree's root. Lifting the parent first, where the two lean the same way, is what
 * halves the depth of the path and gives the bound. */
static void splay(struct forest_node *nodes, uint32_t node)
{
    for (uint32_t parent; (parent = nodes[node].parent) != NONE; rotate(nodes, node))
        if (nodes[parent].parent != NONE)
            rotate(nodes, side_of(nodes, node) == side_of(nodes, parent) ? parent : node);
}

bool forest_open(struct forest *forest, uint32_t blocks)
{
    forest->size = (blocks + 1) * sizeof *forest->nodes;
    forest->nodes = pages_new(forest->size);
    return forest->nodes != NULL;
}

void forest_close(struct forest *forest)
{
    pages_free(forest->nodes, forest->size);
}

/* Returns the root of a balanced tree. */
static uint32_t build(struct forest_node *nodes, const uint32_t *blocks, uint32_t count)
{
    uint32_t lower = count / 2, upper = count - lower - 1, root = blocks[lower] + 1;
    if (lower > 0)
        attach(nodes, root, LOWER, build(nodes, blocks, lower));
    if (upper > 0)
        attach(nodes, root, UPPER, build(nodes, blocks + lower + 1, upper));
    return root;
}

void forest_plant(struct forest *forest, struct stack stack)
{
    if (stack.height > 0)
        build(forest->nodes, stack.blocks, stack.height);
}

uint32_t forest_bottom(struct forest *forest, uint32_t block)
{
    struct forest_node *nodes = forest->nodes;
    uint32_t node = block + 1;
    splay(nodes, node);
    while (nodes[node].child[LOWER] != NONE)
        node = nodes[node].child[LOWER];
    splay(nodes, node); /* This pays for the walk down. */
    return node - 1;
}

void forest_cut(struct forest *forest, uint32_t block)
{
    struct forest_node *nodes = forest->nodes;
    uint32_t node = block + 1;
    splay(nodes, node);
    nodes[nodes[node].child[LOWER]].parent = NONE;
    nodes[node].child[LOWER] = NONE;
}

void forest_join(struct forest *forest, uint32_t top, uint32_t bottom)
{
    struct forest_node *nodes = forest->nodes;
    splay(nodes, top + 1);
    splay(nodes, bottom + 1);
    attach(nodes, bottom + 1, LOWER, top + 1);
}
