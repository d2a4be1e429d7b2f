#include "pool/stopwatch.h"

#include <sys/param.h>

void stopwatch_start(struct stopwatch *stopwatch, uint64_t now)
{
    *stopwatch = (struct stopwatch){.read_at = now};
}

uint64_t stopwatch_plan(struct stopwatch *stopwatch, uint64_t limit)
{
    uint64_t left = limit - stopwatch->elapsed;
    return stopwatch->interval = MAX(MILLISECOND, MIN(left, STOPWATCH_INTERVAL));
}

uint64_t stopwatch_read(struct stopwatch *stopwatch, uint64_t now, uint64_t most)
{
    uint64_t passed = now - stopwatch->read_at;
    /* A pause begins, on average, halfway through its interval. */
    if (passed > stopwatch->interval + STOPWATCH_INTERVAL)
        passed = stopwatch->interval / 2;
    stopwatch->read_at = now;
    return stopwatch->elapsed += MIN(passed, most);
}
