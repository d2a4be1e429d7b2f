/* What a spool's daemon and the joined machines say to each other. No byte of it is trusted, and
 * decoding allocates nothing. No system calls here.
 *
 * The daemon puts a REQUEST in a solver's queue. The machine that takes it asks, and the daemon
 * answers, until the daemon says DROP:
 *
 *     HOLD      KEEP     at once and at every heartbeat: the job is alive, and still wanted
 *     FETCH     INPUT    for each piece of an input that the job request does not carry
 *     RESULT    MORE     for each piece of the result; DROP after the last. If there are several,
 *                        the first is empty, and the daemon answers it once it has room
 *     FAILURE   DROP
 *     DECLINE            the job must go elsewhere
 *
 * Any message may be lost or repeated. Messages keep their order, so one is known to be unanswered
 * when a later HOLD has its KEEP; only then is it sent again, which cannot choke a slow link. A job
 * has a new number each time that it is sent, and what comes for an old one is told to DROP. */
#ifndef CLUSTER_MESSAGE_H
#define CLUSTER_MESSAGE_H

#include "wire/message.h"

#define CLUSTER_MAX_SIZE ((size_t)256 << 10)
/* Any message fits in this, if its piece is empty. */
#define CLUSTER_LEAST_ROOM ((size_t)16 << 10)
#define CLUSTER_PIECE_OVERHEAD (8 * FIELD_NUMBER_SIZE) /* Of an INPUT or a RESULT. */
#define CLUSTER_NAME_SIZE 128
#define CLUSTER_MAX_OFFERS 64
#define CLUSTER_MAX_WORKERS 1024

enum cluster_message_type {
    CLUSTER_PRESENCE, /* From each machine to every daemon, at every heartbeat. */
    CLUSTER_REQUEST,

    CLUSTER_HOLD,
    CLUSTER_FETCH,
    CLUSTER_RESULT,
    CLUSTER_FAILURE,
    CLUSTER_DECLINE,

    CLUSTER_KEEP,
    CLUSTER_INPUT,
    CLUSTER_MORE,
    CLUSTER_DROP,
};

/* A solver, and the limits that go with it. */
struct offer {
    char solver[MANIFEST_NAME_SIZE], version[MANIFEST_NAME_SIZE];
    struct limits limits;
};

struct presence {
    char name[CLUSTER_NAME_SIZE];
    size_t workers; /* None, when the machine leaves. */
    size_t busy;
    size_t offer_count;
    struct offer offers[CLUSTER_MAX_OFFERS];
};

struct request {
    struct offer wanted;
    struct limits needs; /* A machine whose own limits are lower must leave it to others. */
    char options[OPTIONS_MAX_SIZE + 1];
};

/* Part of an input or a result; it lies within the whole. FETCH and MORE only give the offset. */
struct piece {
    uint64_t total, offset;
    const char *data;
    size_t size;
};

struct failure {
    enum verdict verdict;
    struct diagnostic diagnostic;
};

struct cluster_message {
    enum cluster_message_type type;
    uint64_t sender, job;
    struct piece piece;   /* REQUEST (all of the input, or none), FETCH, INPUT, RESULT, MORE */
    uint64_t nanoseconds; /* RESULT, FAILURE */
    uint64_t spoken;      /* HOLD, and back in KEEP: how much else the machine has said. */
    union {
        const struct presence *presence;
        const struct request *request;
        const struct failure *failure;
        const struct limits *needs; /* DECLINE */
    };
};

/* Where a decoded message's body lies. */
union cluster_message_body {
    struct presence presence;
    struct request request;
    struct failure failure;
    struct limits needs;
};

/* A number as text, to be a table's key. */
struct cluster_message_key {
    char text[17];
};

struct cluster_message_key cluster_message_key(uint64_t number);

void cluster_message_put(struct buffer *to, const struct cluster_message *message);

/* The message points into `body` and `data`. */
MUST_USE bool cluster_message_get(struct cluster_message *message, union cluster_message_body *body,
                                  const char *data, size_t size);

/* How many bytes of input can travel with this job request in a message of `room` bytes. */
size_t cluster_message_request_room(const struct request *request, size_t room);

/* The part of `total` bytes from `offset` that fits in a message of `room` bytes, without data. */
struct piece cluster_message_cut(uint64_t total, uint64_t offset, size_t room);

#endif
