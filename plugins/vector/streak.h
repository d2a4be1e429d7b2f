/* A reader's fast path lists all the tokens for its room before it takes any. So it gets little
 * more room than it has lately used, or text that it cannot take would be listed again and again.
 */
#ifndef VECTOR_STREAK_H
#define VECTOR_STREAK_H

#include <stddef.h>

struct streak {
    size_t length; /* How many commands or cases the fast path has taken since it took none. */
};

/* How much of the room that is `left` to give it, if it needs `least`. */
static inline size_t streak_room(const struct streak *streak, size_t least, size_t left)
{
    return streak->length + least < left ? streak->length + least : left;
}

/* Returns `taken`. */
static inline size_t streak_note(struct streak *streak, size_t taken)
{
    streak->length = taken > 0 ? streak->length + taken : 0;
    return taken;
}

#endif
