/* The machines that have joined, as they last described themselves. No system calls here, but for
 * the log's line when one comes or goes. A zeroed roster is empty and ready. */
#ifndef CLUSTER_ROSTER_H
#define CLUSTER_ROSTER_H

#include "cluster/message.h"
#include "pool/solver_config.h"

#define ROSTER_MAX_MEMBERS 1024

struct member {
    uint64_t address;
    char name[CLUSTER_NAME_SIZE + sizeof "/0123456789abcdef"]; /* No other member has it. */
    unsigned silence;                                          /* Heartbeats since it was heard. */
    uint64_t finished;                                         /* Jobs, for this daemon. */
    struct presence presence;
};

struct roster {
    struct member **members; /* In the order of joining. */
    size_t count;
};

/* These return whether the roster's workers may have changed. */
bool roster_hear(struct roster *roster, uint64_t address, const struct presence *presence);
bool roster_heartbeat(struct roster *roster, unsigned lease);

struct member *roster_find(const struct roster *roster, uint64_t address);

/* How many workers have that version of the solver; or how many there are, for a NULL solver. */
size_t roster_workers(const struct roster *roster, const char *solver, const char *version);

/* Raises each of `limits` to the most that a machine with the config's solver allows. */
void roster_raise(const struct roster *roster, const struct solver_config *config,
                  struct limits *limits);

/* Whether some machine can take a job with these needs. If not, the problem says what is missing;
 * it may be NULL. */
bool roster_admits(const struct roster *roster, const struct solver_config *config,
                   const struct limits *needs, struct problem *problem);

void roster_free(struct roster *roster);

#endif
