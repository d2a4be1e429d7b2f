/* Address space set aside for a job's input or output.
 *
 * It never moves, so growing costs no copy; and it is reserved before the worker's memory limit
 * is set, which is how input and output stay out of that limit. Only touched pages cost memory. */
#ifndef HOST_ARENA_H
#define HOST_ARENA_H

#include "base/problem.h"

#include <stddef.h>

struct arena {
    char *data;
    size_t usable, reserved;
    size_t mapped; /* How many of its first bytes are a file's. */
};

MUST_USE bool arena_open(struct arena *arena, size_t size);
void arena_close(struct arena *arena);

/* Makes the first `size` bytes usable. */
MUST_USE bool arena_extend(struct arena *arena, size_t size);

/* Puts the whole pages among a file's first `size` bytes at the start, which must be usable, and
 * returns how many bytes that is: 0 if they cannot be mapped or read. Writes stay private, but what
 * others do to the file shows, and raises SIGBUS if they shorten it. */
size_t arena_map(struct arena *arena, int file, size_t size);

/* Says that the first `size` bytes are spent, so that the memory of a large job can go back to the
 * kernel. They stay usable. */
void arena_release(struct arena *arena, size_t size);

/* Makes it all zeros again, after no more than its first `size` bytes were written. */
void arena_clear(struct arena *arena, size_t size);

#endif
