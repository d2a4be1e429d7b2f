/* Stands in for daemon/loop/: it holds the disk's events and the core's batches until the
 * simulation says that their time has come. */
#ifndef DAEMON_LOOP_H
#define DAEMON_LOOP_H

#include "configs.h"
#include "core/state.h"

#define LOOP_THREADS 4
#define MAX_QUEUES 8

extern struct loop {
    struct spool *spool;
    struct core *core; /* NULL while no daemon runs. */
    const struct config *config;
    const struct queue *queues[MAX_QUEUES]; /* By loop_number(). */
    int64_t now;                            /* As the core was last told. */
    int64_t deadline;
    bool has_events, overflowed, stopped;
    bool lacks_watches; /* No further sub-folder gets one. */
    bool has_stalled;   /* Time has passed while a batch was out. */
} loop;

void loop_reset(bool has_events);

/* For the disk, and for the core. */
void loop_on_event(struct inode *folder, const char *name, enum file_event kind);
void loop_submit(void *owner, struct batch *batch);

/* Runs the batch that this thread has, if any; and those of all threads. */
void loop_run_batch(size_t thread);
void loop_run_batches(void);

bool loop_has_batches(void);
bool loop_is_scanning(void);

/* Gives the core all that has happened, and runs it. */
void loop_turn(void);

/* Below MAX_QUEUES, and the queue's own for as long as the core lasts. */
size_t loop_number(const struct queue *queue);

/* The jobs whose `queue` it is; NULL after the last. */
struct job *loop_job(const struct queue *queue, size_t index);

#define loop_each_job(name, queue)                                                   \
    for (size_t name##_index = 0; name##_index < (queue)->job_count; name##_index++) \
        for (const struct job *(name) = loop_job(queue, name##_index); (name); (name) = NULL)

/* Whether only time can bring more. */
bool loop_is_idle(void);

/* Nothing has failed since the daemon started, and it hears of every file. */
bool loop_is_calm(void);

/* Takes apart a daemon that has died. All its memory and descriptors must come back. */
void loop_close(void);

#endif
