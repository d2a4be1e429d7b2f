/* The commonest case of the fast path, with SSE2: a line of under 64 bytes, whose counts have at
 * most four digits. Every x86-64 has SSE2, so there is nothing to ask the processor. On any other,
 * this takes nothing. */
#ifndef GAME_VECTOR_H
#define GAME_VECTOR_H

#include "game/heap.h"

#define GAME_VECTOR_BEHIND 4 /* It looks at this many bytes before the case, */
#define GAME_VECTOR_AHEAD 64 /* and this many from its start. */

/* Takes 15 counts with one `separator` between each two; no digit may come just before them.
 * Returns the byte after the last, or NULL. */
const char *game_read_vector(const char *at, char separator, struct heap *heap);

#endif
