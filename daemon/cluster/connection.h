/* One connection to NATS, and the only code that knows libnats. All but connection_supported() may
 * block for seconds, so they are not for the loop's thread. A connection is never mended: after
 * any failure, close it and open another. */
#ifndef CLUSTER_CONNECTION_H
#define CLUSTER_CONNECTION_H

#include "cluster/access.h"

struct connection;

/* A NATS message. `reply` is empty if there is none. */
struct nats_message {
    const char *subject, *reply;
    const char *data;
    size_t size;
    bool bounced; /* It is the broker's word that nobody heard the message that it answers. */
};

/* Called on threads of libnats'. `ended` is the last call for a subscription, and may come after
 * the connection has been closed. */
struct listener {
    void (*heard)(struct listener *listener, const struct nats_message *nats_message);
    void (*ended)(struct listener *listener);
};

/* False in a build without libnats. */
MUST_USE bool connection_supported(struct problem *problem);

/* Fails for a broker without JetStream. */
MUST_USE struct connection *connection_open(const struct access *access, struct problem *problem);

size_t connection_max_payload(struct connection *connection);

/* If this fails, the subscription has ended. */
MUST_USE bool connection_listen(struct connection *connection, const char *subject,
                                struct listener *listener, struct problem *problem);

MUST_USE bool connection_send(struct connection *connection,
                              const struct nats_message *nats_message, struct problem *problem);

/* Makes a work-queue stream for `subject` and its pull consumer, both called `name`, unless they
 * exist. The stream is kept in memory, and forgets a message after `max_age` ms. */
MUST_USE bool connection_make_queue(struct connection *connection, const char *name,
                                    const char *subject, int64_t max_age, struct problem *problem);

/* Whether it is still open, and the broker has denied it nothing. */
MUST_USE bool connection_sound(struct connection *connection, struct problem *problem);

/* Writes out what was sent. */
void connection_close(struct connection *connection);

#endif
