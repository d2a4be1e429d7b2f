/* How Bob wins: every first move that Alice has, with his answer to it. */
#ifndef GAME_REPLIES_H
#define GAME_REPLIES_H

#include "game/heap.h"

#include <stddef.h>

#define DOMINOES_MAX 3 /* In how many ways one player can lay a domino on a board. */
#define REPLIES_MAX (HEAP_TYPES * DOMINOES_MAX)

struct reply {
    struct heap_move alice, bob;
    bool same_board; /* Bob takes the two cells that Alice has left. */
};

/* For a heap that Bob wins. Returns how many there are, by type and then in reading order. */
size_t replies_find(const struct heap *heap, struct reply replies[REPLIES_MAX]);

#endif
