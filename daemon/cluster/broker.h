/* The broker as the loop sees it: messages to an address, a JetStream work queue with a consumer
 * for each version of each solver, and a heartbeat. It alone knows the subjects and JetStream's
 * API. It connects to one node after another, and makes again whatever the broker has lost. */
#ifndef CLUSTER_BROKER_H
#define CLUSTER_BROKER_H

#include "cluster/connection.h"
#include "cluster/message.h"

/* Silence is counted in heartbeats, so that a process which was held up blames nobody for it. */
#define BROKER_HEARTBEAT 500 /* ms */

#define ACK_DONE "+ACK"
#define ACK_IN_PROGRESS "+WPI"
#define ACK_NEGATIVE "-NAK"
#define ACK_NEGATIVE_DELAYED "-NAK {\"delay\":100000000}" /* Or it would come straight back. */

/* None of these may close the broker. */
struct broker_events {
    /* It has become usable or unusable, or has lost its stream. */
    void (*changed)(void *owner);
    void (*heartbeat)(void *owner);
    void (*received)(void *owner, const struct cluster_message *message);
    /* For a daemon only: a REQUEST has this sequence in the stream, or else was refused. */
    void (*published)(void *owner, const char *job, uint64_t sequence, const char *refusal);
    /* For a machine only: nobody was at the address of a PROGRESS. */
    void (*bounced)(void *owner, const char *job);
};

struct broker_state {
    uv_loop_t *loop;
    uint64_t address;    /* Random, and so new at every start. */
    const char *url;     /* Of the node in use. */
    const char *error;   /* Why it cannot be used, or NULL. */
    const char *warning; /* What has lately kept some jobs or machines from it, or NULL. */
    size_t max_payload;
    unsigned lease; /* In heartbeats. It is longer in an outage, so that jobs outlive a restart. */
};

/* Configure it before the loop runs. It connects anew whenever the access is another. */
struct broker *broker_open(uv_loop_t *loop, const struct broker_events *events, void *owner);
void broker_configure(struct broker *broker, const struct access *access);
struct broker_state broker_state(const struct broker *broker);

/* Fills in the sender, and leaves out a chunk that does not fit. With the address 0, a PRESENCE
 * goes to every daemon, and a REQUEST to the stream. */
void broker_send(struct broker *broker, uint64_t address, struct cluster_message message);

/* For a daemon. The first keeps the solver's consumer in place, and returns why the broker
 * refuses it, or NULL. The second takes a REQUEST out of the stream. */
const char *broker_use_consumer(struct broker *broker, const struct offer *offer);
void broker_delete(struct broker *broker, uint64_t sequence);

/* For a machine. A pull asks for up to `count` job requests, and expires at the next heartbeat. */
void broker_pull(struct broker *broker, const struct offer *offer, size_t count);
void broker_ack(struct broker *broker, const char *ack_subject, const char *ack);

/* No event follows, and it frees itself. */
void broker_close(struct broker *broker);

#endif
