/* The reader's fast path, for cases as programs and spreadsheets write them: with one and the
 * same separator between the counts. It reports no error; what it does not take, it
 * leaves to the plain path. */
#ifndef GAME_FAST_H
#define GAME_FAST_H

#include "game/heap.h"
#include "scanner/scanner.h"

/* Takes up to `room` cases, and returns how many. Like the plain path, it stops right after the
 * last count that it took. */
size_t game_read_fast(struct scanner *scanner, struct heap *heaps, size_t room);

#endif
