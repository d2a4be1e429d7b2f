/* Takes the place of cluster/broker.c: what is sent waits here, encoded, for the harness. */
#ifndef CLUSTER_NETWORK_H
#define CLUSTER_NETWORK_H

#include "base/list.h"
#include "cluster/broker.h"

/* Small, so that short inputs and results take several pieces. */
#define NETWORK_ROOM 400

struct packet {
    struct list link;
    uint64_t to; /* 0 for a job request. */
    struct buffer bytes;
};

struct broker {
    uint64_t address;
    struct list *packets; /* Shared by all, oldest first. */
};

void network_add(struct list *packets, uint64_t to, const void *data, size_t size);
void network_remove(struct packet *packet);

#endif
