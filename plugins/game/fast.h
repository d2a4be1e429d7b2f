/* The reader's fast path, for cases in ASCII whose counts have at most 15 digits. It
 * reports no error; what it does not take, it leaves to the plain path. */
#ifndef GAME_FAST_H
#define GAME_FAST_H

#include "game/heap.h"
#include "scanner/scanner.h"
#include "vector/path.h"
#include "vector/streak.h"

/* Takes up to `room` cases, at most GAME_BATCH, from the start of a token. Returns how many. Like
 * the plain path, it stops right after the last count that it took. */
typedef size_t game_fast_fn(struct scanner *scanner, struct heap *heaps, size_t room);

game_fast_fn game_read_fast_narrow, game_read_fast_wide;

static inline size_t game_read_fast(struct scanner *scanner, enum path path, struct streak *streak,
                                    struct heap *heaps, size_t room)
{
    game_fast_fn *read = VECTOR_CHOOSE(path, game_read_fast);
    return streak_note(streak, read(scanner, heaps, streak_room(streak, 1, room)));
}

#endif
