/* What a spool's daemon and the joined machines say to each other. No byte of it is trusted, and
 * decoding allocates nothing. No system calls here.
 *
 * The daemon publishes a REQUEST, and JetStream leases it to a machine. That machine then speaks to
 * the daemon directly. Any message may be lost, late or repeated. A job has a new id each time
 * that it is published, and whatever comes for an old id is answered with DONE. */
#ifndef CLUSTER_MESSAGE_H
#define CLUSTER_MESSAGE_H

#include "pool/solver_config.h"
#include "wire/message.h"

#include <linux/limits.h>

#define CLUSTER_REVISION 2
#define CLUSTER_MAX_SIZE ((size_t)256 << 10)
#define CLUSTER_MIN_PAYLOAD ((size_t)16 << 10) /* Any message fits in this, without its chunk. */
#define CLUSTER_HEADER_SIZE (8 * FIELD_NUMBER_SIZE + CLUSTER_ID_SIZE)
#define CLUSTER_ID_SIZE 17 /* Hexadecimal digits, and a NUL. */
#define CLUSTER_NAME_SIZE 128
#define CLUSTER_MAX_OFFERS 64
#define CLUSTER_MAX_WORKERS 1024

enum cluster_message_type {
    CLUSTER_PRESENCE, /* From each machine to every daemon, at every heartbeat. */
    CLUSTER_REQUEST,
    /* From the machine. An outcome is repeated until DONE comes. */
    CLUSTER_PROGRESS, /* At every heartbeat. */
    CLUSTER_RESULT,
    CLUSTER_FAILURE,
    CLUSTER_RELEASE, /* It has given the job back to JetStream. */
    /* Either way, for an input or a result that did not fit its message: see transfer.h. */
    CLUSTER_FETCH,
    CLUSTER_CHUNK,
    /* From the daemon. */
    CLUSTER_KEEP,   /* The answer to PROGRESS, while the job is wanted. */
    CLUSTER_REVOKE, /* Another machine has the job: drop it, without an ack. */
    CLUSTER_DONE,   /* The job is over: drop it, and ack. */
};

/* A solver, and the limits that go with it. */
struct offer {
    char solver[MANIFEST_NAME_SIZE], version[MANIFEST_NAME_SIZE];
    struct limits limits;
};

struct presence {
    char name[CLUSTER_NAME_SIZE];
    uint64_t workers, busy, offer_count; /* It has no workers when it leaves. */
    struct offer offers[CLUSTER_MAX_OFFERS];
};

struct request {
    struct offer wanted;
    struct limits needs; /* A machine whose own limits are lower must leave it to others. */
    char options[OPTIONS_MAX_SIZE + 1];
    char name[PATH_MAX]; /* Of the job, if its solver is a program. */
};

/* Part of an input or a result. It lies within the whole. */
struct chunk {
    uint64_t total, offset, size;
    const char *data;
};

struct failure {
    enum verdict verdict;
    struct diagnostic diagnostic;
    struct limits limits; /* Those that the machine applied. */
};

struct cluster_message {
    enum cluster_message_type type;
    unsigned revision; /* Only a PRESENCE is read in any revision, to tell of the mismatch. */
    uint64_t sender;
    char job[CLUSTER_ID_SIZE];
    struct chunk chunk;      /* In a REQUEST or a RESULT, all of the bytes or none. */
    uint64_t nanoseconds;    /* That the solver took, once it has run. */
    uint64_t window;         /* FETCH: how many bytes to send, from the chunk's offset. */
    const char *ack_subject; /* Of a REQUEST that has been received. It is not encoded. */
    union {
        void *body;
        struct presence *presence;
        struct request *request;
        struct failure *failure;
    };
};

/* Where a decoded message's body lies. */
union cluster_message_body {
    struct presence presence;
    struct request request;
    struct failure failure;
};

/* A program's version is a digest of its section, so that machines agree on its definition
 * without ever being sent one. */
struct offer offer_of(const struct solver_config *config);
const struct offer *offer_find(const struct presence *presence, const char *solver);

void cluster_message_put(struct buffer *to, struct cluster_message message);

/* The message points into `body` and `data`. */
MUST_USE bool cluster_message_get(struct cluster_message *message, union cluster_message_body *body,
                                  const char *data, size_t size);

#endif
