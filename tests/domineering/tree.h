/* Games as plain trees, read from their notation, and judged straight from the definitions. It
 * shares no code with the solver. Left (Alice) is side 0, and Right is side 1. */
#ifndef DOMINEERING_TREE_H
#define DOMINEERING_TREE_H

#include <stdbool.h>
#include <stddef.h>

struct tree {
    struct tree *options[2]; /* The first of each side. */
    struct tree *sibling;
    size_t place; /* Among the nodes of the whole tree; the root's is the highest. */
    bool is_number;
    double number;
};

/* Reads `-3/4`, `*`, `1*2` or `{a,b|c}`, and advances *text past it. NULL if it is none of them. */
struct tree *tree_parse(const char **text);
void tree_free(struct tree *tree);

bool tree_at_most(const struct tree *a, const struct tree *b);

/* Whether no option at any depth is dominated or reversible. */
bool tree_is_canonical(const struct tree *tree);

/* Of a canonical tree. Exact if it is at most 8, and all temperatures within are whole 256ths. */
double tree_temperature(const struct tree *tree);

#endif
