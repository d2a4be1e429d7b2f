/* The core's state as plain data, for `status` and the metrics. Taking it costs no more with a
 * large backlog than with a small one. */
#ifndef CORE_SNAPSHOT_H
#define CORE_SNAPSHOT_H

#include "core/core.h"
#include "core/reason.h"

#define SNAPSHOT_WAITERS 100 /* For each queue. */
#define SNAPSHOT_ERRORS 10

/* Each bucket of the durations counts the jobs that took at most its bound. */
#define SNAPSHOT_BUCKETS 8
extern const struct bound {
    const char *seconds;
    uint64_t nanoseconds;
} snapshot_bounds[SNAPSHOT_BUCKETS];

/* What has become of a queue's jobs since the daemon started. */
struct totals {
    uint64_t verdicts[VERDICT_COUNT];
    uint64_t failed_before_restart;
    uint64_t durations[SNAPSHOT_BUCKETS];
    uint64_t nanoseconds;
};

/* Why one file or job waits, if it is for more than its turn. */
struct waiter {
    const char *name;
    uint64_t id; /* 0 for a file in in/. */
    enum reason reason;
    const char *cause; /* Or NULL. */
    int64_t until;     /* When it will have waited for long enough, or 0. */
};

struct queue_snapshot {
    const struct queue_config *config;
    bool served, paused;
    size_t waiting, claimed, blocked;
    int64_t oldest; /* The longest that one of its files has lain or jobs has run, in ms. */
    const struct totals *totals;
    struct waiter *waiters;
    size_t waiter_count;
    bool all_waiters;
    bool held_back;         /* By the next queue. */
    struct waiter *folders; /* Sub-folders that it cannot use. */
    size_t folder_count;
};

/* The first line of a failure, which a consumer may have taken from out/. */
struct recent_error {
    uint64_t id; /* 0 for none. */
    char *line;  /* Escaped. */
};

struct snapshot {
    struct queue_snapshot *queues; /* By name. */
    size_t queue_count;
    const struct recent_error *errors; /* SNAPSHOT_ERRORS of them. */
    int64_t time;
};

/* `time` is the present, in ms since 1970, as are the snapshot's times. It points into the core, so
 * free it before the next event. */
struct snapshot snapshot_take(const struct core *core, int64_t time);
void snapshot_free(struct snapshot *snapshot);

#endif
