/* Keeps a connection to NATS on a thread of its own, and carries NATS messages between it and the
 * loop.
 *
 * No call here waits for the network. NATS messages keep their order, but any may be lost: when the
 * connection is down, and when too many wait in either direction. */
#ifndef CLUSTER_NATS_THREAD_H
#define CLUSTER_NATS_THREAD_H

#include "cluster/connection.h"

#include <uv.h>

struct nats_thread;

struct nats_thread_terms {
    char subjects[2][64]; /* To listen to. One may be empty. */
    size_t least_payload; /* A broker with a smaller max_payload is refused. */
    size_t max_size;      /* A larger NATS message is dropped unseen. */
    int64_t queue_age;    /* How many ms a queue keeps a message. */
};

/* Called on the loop, and none of them may close the NATS thread. */
struct nats_thread_events {
    void (*connected)(void *owner, size_t max_payload);
    /* A connection has ended, or an attempt has failed. It will try again. */
    void (*failed)(void *owner, const char *reason);
    void (*arrived)(void *owner, const struct nats_message *nats_message);
};

/* Returns NULL if there is no room for a thread. */
struct nats_thread *nats_thread_open(uv_loop_t *loop, const struct access *access,
                                     const struct nats_thread_terms *terms,
                                     const struct nats_thread_events *events, void *owner,
                                     struct problem *problem);

void nats_thread_send(struct nats_thread *nats_thread, const struct nats_message *nats_message);

/* NATS messages sent after this find the queue in place. See connection_make_queue(). */
void nats_thread_make_queue(struct nats_thread *nats_thread, const char *name, const char *subject);

/* No event follows. What was sent gets a moment to leave, and then the loop is free to run out,
 * even if the thread is stuck. It may be NULL. */
void nats_thread_close(struct nats_thread *nats_thread);

#endif
