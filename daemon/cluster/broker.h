/* The broker as the loop sees it: messages to an address, a JetStream work queue for each version
 * of each solver, and a heartbeat to time things by. It alone knows the subjects.
 *
 * The broker is trusted to keep nothing. Any message may be lost, and a job request that nobody has
 * taken is forgotten after BROKER_QUEUE_HEARTBEATS, so those of a dead daemon go by themselves. */
#ifndef CLUSTER_BROKER_H
#define CLUSTER_BROKER_H

#include "cluster/access.h"
#include "cluster/message.h"

#include <uv.h>

/* Silence is counted in heartbeats, so that a process which was held up blames nobody for it. */
#define BROKER_HEARTBEAT 500 /* ms */
#define BROKER_QUEUE_HEARTBEATS 10

/* Without a connection a lease lasts this much longer, so that long jobs outlive a restart. */
#define BROKER_OUTAGE_LEASES 3

struct broker;

/* None of these may close the broker. */
struct broker_events {
    /* The connection has come up or gone down. */
    void (*changed)(void *owner);
    void (*heartbeat)(void *owner);
    /* A job request comes with a receipt, for broker_settle(). */
    void (*received)(void *owner, const struct cluster_message *message, const char *receipt);
    /* Nobody was at the address of a HOLD for this job. */
    void (*bounced)(void *owner, uint64_t job);
};

enum broker_side { BROKER_SPOOL, BROKER_MACHINE };

enum settlement {
    SETTLE_TAKEN,
    SETTLE_BUSY,     /* For whoever asks next. */
    SETTLE_UNUSABLE, /* The same, after a pause, or it would come straight back. */
};

struct broker *broker_open(uv_loop_t *loop, const struct access *access, enum broker_side side,
                           const struct broker_events *events, void *owner);

/* Connects anew, if the access is another. The address stays. */
void broker_redirect(struct broker *broker, const struct access *access);

/* Random, and so new at every start. */
uint64_t broker_address(const struct broker *broker);

const struct url *broker_url(const struct broker *broker);

/* Why it is not connected, or NULL if it is. */
const char *broker_trouble(const struct broker *broker);

/* The size of the largest message that it carries. */
size_t broker_room(const struct broker *broker);

/* These fill in the sender. A PRESENCE goes to every daemon, and a REQUEST to its solver's queue.
 */
void broker_send(struct broker *broker, uint64_t address, struct cluster_message message);
void broker_publish(struct broker *broker, struct cluster_message message);

/* Asks for up to `count` more job requests. The request lapses at the next heartbeat. */
void broker_pull(struct broker *broker, const struct offer *offer, size_t count);
void broker_settle(struct broker *broker, const char *receipt, enum settlement settlement);

/* No event follows, and it frees itself. */
void broker_close(struct broker *broker);

#endif
