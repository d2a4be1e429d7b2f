/* Keeps a connection to NATS on a thread of its own, and carries parcels between it and the loop.
 *
 * No call here waits for the network. Parcels keep their order, but any may be lost: when the
 * connection is down, and when too many wait in either direction. */
#ifndef CLUSTER_COURIER_H
#define CLUSTER_COURIER_H

#include "cluster/connection.h"

#include <uv.h>

struct courier;

struct courier_terms {
    char subjects[2][64]; /* To listen to. One may be empty. */
    size_t least_payload; /* A broker with a smaller max_payload is refused. */
    size_t max_size;      /* A larger parcel is dropped unseen. */
    int64_t queue_age;    /* How many ms a queue keeps a message. */
};

/* Called on the loop, and none of them may close the courier. */
struct courier_events {
    void (*connected)(void *owner, size_t max_payload);
    /* A connection has ended, or an attempt has failed. It will try again. */
    void (*failed)(void *owner, const char *reason);
    void (*arrived)(void *owner, const struct parcel *parcel);
};

struct courier *courier_open(uv_loop_t *loop, const struct access *access,
                             const struct courier_terms *terms, const struct courier_events *events,
                             void *owner);

void courier_send(struct courier *courier, const struct parcel *parcel);

/* Parcels sent after this find the queue in place. See connection_make_queue(). */
void courier_make_queue(struct courier *courier, const char *name, const char *subject);

/* No event follows. What was sent gets a moment to leave, and then the loop is free to run out,
 * even if the thread is stuck. */
void courier_close(struct courier *courier);

#endif
