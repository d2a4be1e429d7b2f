#include "scheduler/pace.h"

#define QUICK_JOB 1000000 /* ns */
#define MAX_WINDOW 512
#define MAX_BYTES ((uint64_t)4 << 20)

/* When the disk is the slow part, or fails, the backlog belongs in in/ and not in memory. */
#define MAX_COMMITTING 2048
#define MAX_POSTPONED 1024

struct appetite pace_appetite(const struct pace *pace, size_t capacity)
{
    if (pace->committing >= MAX_COMMITTING || pace->postponed >= MAX_POSTPONED)
        return (struct appetite){0};

    struct appetite appetite = {.least = pace->solving < capacity ? capacity - pace->solving : 0};
    appetite.most = appetite.least;
    /* Only once half the window is free, or claims would come one by one. */
    if (pace->solving <= pace->window / 2 && pace->solving_bytes < MAX_BYTES) {
        appetite.bytes = MAX_BYTES - pace->solving_bytes;
        if (pace->window - pace->solving > appetite.most)
            appetite.most = pace->window - pace->solving;
    }
    return appetite;
}

void pace_learn(struct pace *pace, uint64_t nanoseconds)
{
    if (nanoseconds > QUICK_JOB)
        pace->window /= 2;
    else if (pace->window < MAX_WINDOW)
        pace->window++;
}
