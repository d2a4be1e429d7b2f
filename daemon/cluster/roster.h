/* The machines that have joined, as they last described themselves. No system calls here, but for
 * the log's line when one comes or goes. A roster is a list of members, in the order of joining. */
#ifndef CLUSTER_ROSTER_H
#define CLUSTER_ROSTER_H

#include "base/list.h"
#include "cluster/message.h"

#define MEMBER_AT(link) CONTAINER_OF(link, struct member, link)

struct member {
    struct list link;
    uint64_t address;
    char name[CLUSTER_NAME_SIZE + sizeof "/0123456789abcdef"]; /* No other member has it. */
    unsigned silence;                                          /* Heartbeats since it was heard. */
    uint64_t finished;                                         /* Jobs, for this daemon. */
    struct presence presence;
};

/* These return whether the workers have changed. A lease of 0 removes all, without a word. */
bool roster_update(struct list *roster, uint64_t address, const struct presence *presence);
bool roster_heartbeat(struct list *roster, unsigned lease);

struct member *roster_find(const struct list *roster, uint64_t address);

/* How many workers have that version of the solver. Raises its limits to the most they allow. */
size_t roster_workers(const struct list *roster, struct offer *wanted);

/* Whether some machine can take a job with these needs. The problem tells of the closest. */
bool roster_admits(const struct list *roster, const struct offer *wanted,
                   const struct limits *needs, struct problem *problem);

#endif
