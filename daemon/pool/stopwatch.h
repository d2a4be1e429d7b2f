/* Measures the time that counts against a worker's limit. All times are in ns.
 *
 * No clock leaves out the time in which the service was stopped or frozen. So the stopwatch is read
 * at short intervals, and an interval that ends far too late is taken for such a pause. */
#ifndef POOL_STOPWATCH_H
#define POOL_STOPWATCH_H

#include <stdint.h>

#define MILLISECOND UINT64_C(1000000)
#define STOPWATCH_INTERVAL (100 * MILLISECOND)
#define STOPWATCH_ALL UINT64_MAX

struct stopwatch {
    uint64_t elapsed;
    uint64_t read_at, interval;
};

void stopwatch_start(struct stopwatch *stopwatch, uint64_t now);

/* How long to wait for the next reading, so as not to miss `limit`, which is above `elapsed`. */
uint64_t stopwatch_plan(struct stopwatch *stopwatch, uint64_t limit);

/* Adds the time since the last reading, but no more than `most`, and returns the sum. */
uint64_t stopwatch_read(struct stopwatch *stopwatch, uint64_t now, uint64_t most);

#endif
