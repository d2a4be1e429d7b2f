/* Takes the place of libuv, the pool, the log and the random numbers. */
#ifndef CLUSTER_SYSTEM_H
#define CLUSTER_SYSTEM_H

#include "pool/pool.h"

/* The first task in line is running, in a batch that cannot be broken off. */
struct pool {
    struct list tasks;
    size_t size;
    bool paused;
};

/* The daemon, or a machine. */
struct party {
    uv_loop_t loop;
    uv_timer_t *timer;
    uv_timer_cb on_timer;
    struct pool pool;
};

void system_start(void);
void system_advance(uint64_t milliseconds);
void system_beat(struct party *party);

/* Runs the oldest work for the thread pool. Returns false if there is none. */
bool system_work(void);

#endif
