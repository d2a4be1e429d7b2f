/* The daemon's tasks that are out with other machines: its half of the talk in letter.h.
 *
 * An errand belongs to the first machine that speaks for it, for as long as that machine keeps
 * speaking. It ends exactly once, and whatever comes for it afterwards is dropped. */
#ifndef CLUSTER_ERRANDS_H
#define CLUSTER_ERRANDS_H

#include "cluster/broker.h"
#include "pool/task.h"

struct errands;

enum ending {
    ENDING_DONE,     /* The task has its outcome. */
    ENDING_RETURNED, /* Nobody took it, or its machine gave it back. */
    ENDING_LOST,     /* Its machine went silent while the broker was there. */
};

/* `holder` is the machine's address, or 0. The callee must not call any of the functions below. */
typedef void errand_ended(void *owner, struct task *task, enum ending ending, uint64_t holder);

struct errands *errands_open(uv_loop_t *loop, struct broker *broker, errand_ended *ended,
                             void *owner);

/* Whether as many are out as may ever be. */
bool errands_full(const struct errands *errands);
size_t errands_count(const struct errands *errands);

void errands_send(struct errands *errands, struct task *task, const struct limits *needs);

/* While the disk is `behind`, a result of several pieces stays with its machine. */
void errands_receive(struct errands *errands, const struct letter *letter, bool behind);

/* `lease` is how many beats a machine may be silent. */
void errands_beat(struct errands *errands, unsigned lease);

/* For when the connection has come or gone, and letters may have been lost. */
void errands_interrupt(struct errands *errands);

/* Every errand ends as returned. */
void errands_close(struct errands *errands);

#endif
