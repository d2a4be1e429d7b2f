/* Takes the place of cluster/connection.c: a NATS server with one JetStream work queue, and a
 * network on which every message waits until the harness gives it a fate. */
#ifndef CLUSTER_NATS_H
#define CLUSTER_NATS_H

#include "harness/choices.h"

#include <stdbool.h>

struct nats_limits {
    size_t max_payload, max_batch, max_ack_pending;
    unsigned ack_wait; /* In ticks. */
};

enum fate { FATE_PASS, FATE_LOSE, FATE_REPEAT, FATE_DELAY, FATE_FORGE };

void nats_start(struct nats_limits limits);

/* For the oldest message. Returns false if there is none. */
bool nats_carry(enum fate fate, struct choices *choices);

/* Half a second passes: pulls expire, leases run out, and those who wait are connected. */
void nats_tick(void);

/* Breaks the Nth connection. */
void nats_disconnect(size_t n);

/* The server loses its stream and consumers. */
void nats_forget(void);

/* Loses every message that is on its way. */
void nats_lose_all(void);

/* Whether no consumer has a message left. */
bool nats_is_at_rest(void);

#endif
