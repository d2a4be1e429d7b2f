/* Turns files in in/ into claimed jobs, as fast as its client has appetite for them.
 *
 * Events are only hints: all that they tell, a scan finds too. Queues take turns, and within one
 * the oldest file goes first. The queue "" is in/ itself. */
#ifndef INTAKE_INTAKE_H
#define INTAKE_INTAKE_H

#include "intake/round.h"

struct intake;

/* `least` files, whatever their size; more, up to `most`, while they stay within `bytes`. */
struct appetite {
    size_t least, most;
    uint64_t bytes;
    uint64_t max_input;
};

struct intake_client {
    struct appetite (*appetite)(void *context, const char *queue);
    /* The client takes over the input, and calls intake_release() when the job is over. */
    void (*claimed)(void *context, const char *name, struct claimed *claimed);
    /* There is nothing to do at the moment. */
    void (*resting)(void *context);
};

struct intake_rules {
    const char *const *queues; /* Besides "". */
    size_t queue_count;
    const char *ignore;
    int64_t settle, rescan;
};

struct intake_stats {
    bool active;  /* Something is under way, or will become ready by settling. */
    size_t files; /* Known to be in in/. */
    size_t
        blocked; /* Files with a writer or that cannot be moved, and folders that cannot be read. */
    uint64_t noticed; /* Files, ever. */
};

struct intake *intake_open(uv_loop_t *loop, struct spool *spool, const struct intake_client *client,
                           void *context);

/* Starts it, or changes its rules, which are copied. */
void intake_configure(struct intake *intake, const struct intake_rules *rules);

/* Scans every folder, and makes those that are missing. */
void intake_rescan(struct intake *intake);

/* The client's appetite may have grown. */
void intake_wake(struct intake *intake);

/* Holds a name for a job that intake did not claim itself. */
void intake_hold(struct intake *intake, const char *queue, const char *name);
void intake_release(struct intake *intake, const char *queue, const char *name);

struct intake_stats intake_stats(const struct intake *intake);

/* Shows each queue's files to `visit`, which must change nothing. */
void intake_visit(const struct intake *intake,
                  void (*visit)(void *context, const char *queue, const struct arrivals *arrivals),
                  void *context);

/* What a round under way still claims stays in work/jobs/ for the next start. Free it once the
 * loop has run out. */
void intake_stop(struct intake *intake);
void intake_free(struct intake *intake);

#endif
