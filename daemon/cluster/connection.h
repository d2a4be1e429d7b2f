/* One connection to one NATS server, on a thread of its own: the only code that knows libnats.
 * No call here waits for the network. Messages keep their order, but are dropped when too many
 * wait in either direction. After a failure, close the connection and open another. */
#ifndef CLUSTER_CONNECTION_H
#define CLUSTER_CONNECTION_H

#include "base/buffer.h"
#include "cluster/access.h"

#include <uv.h>

#define NATS_SUBJECT_SIZE 256

struct nats_message {
    const char *subject, *reply; /* `reply` may be empty. */
    const char *status;          /* What the server says in place of data; or empty. */
    const char *data;
    size_t size;
};

/* The callbacks come on the loop, and may close the connection. */
struct connection_options {
    struct access access;
    size_t node;                         /* Which of its urls. */
    char subjects[2][NATS_SUBJECT_SIZE]; /* To subscribe to. The second may be empty. */
    void (*connected)(void *owner, size_t max_payload);
    void (*failed)(void *owner, const char *reason);
    void (*received)(void *owner, const struct nats_message *message);
    void *owner;
};

/* False in a build without libnats. */
MUST_USE bool connection_supported(struct problem *problem);

struct connection *connection_open(uv_loop_t *loop, const struct connection_options *options);
void connection_send(struct connection *connection, const struct nats_message *message);

/* No callback follows. If it was connected, what was sent gets up to a second to leave. */
void connection_close(struct connection *connection);

#endif
