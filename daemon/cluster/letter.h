/* What a spool's daemon and the joined machines say to each other. No byte of it is trusted, and
 * decoding allocates nothing. No system calls here.
 *
 * The daemon puts a TICKET in a solver's queue. The machine that takes it asks, and the daemon
 * answers, until the daemon says DROP:
 *
 *     HOLD      KEEP     at once and at every beat: the job is alive, and still wanted
 *     FETCH     INPUT    for each piece of an input that the ticket does not carry
 *     RESULT    MORE     for each piece of the result; DROP after the last. If there are several,
 *                        the first is empty, and the daemon answers it once it has room
 *     FAILURE   DROP
 *     DECLINE            the job must go elsewhere
 *
 * Any letter may be lost or repeated. Letters keep their order, so one is known to be unanswered
 * when a later HOLD has its KEEP; only then is it sent again, which cannot choke a slow link. A job
 * has a new number each time that it is sent, and what comes for an old one is told to DROP. */
#ifndef CLUSTER_LETTER_H
#define CLUSTER_LETTER_H

#include "wire/message.h"

#define LETTER_MAX_SIZE ((size_t)256 << 10)
#define LETTER_LEAST_ROOM ((size_t)16 << 10) /* Any letter fits in this, if its piece is empty. */
#define LETTER_PIECE_OVERHEAD (8 * FIELD_NUMBER_SIZE) /* Of an INPUT or a RESULT. */
#define LETTER_NAME_SIZE 128
#define LETTER_MAX_OFFERS 64
#define LETTER_MAX_WORKERS 1024

enum letter_type {
    LETTER_PRESENCE, /* From each machine to every daemon, at every beat. */
    LETTER_TICKET,

    LETTER_HOLD,
    LETTER_FETCH,
    LETTER_RESULT,
    LETTER_FAILURE,
    LETTER_DECLINE,

    LETTER_KEEP,
    LETTER_INPUT,
    LETTER_MORE,
    LETTER_DROP,
};

/* A solver, and the limits that go with it. */
struct offer {
    char solver[MANIFEST_NAME_SIZE], version[MANIFEST_NAME_SIZE];
    struct limits limits;
};

struct presence {
    char name[LETTER_NAME_SIZE];
    size_t workers; /* None, when the machine leaves. */
    size_t busy;
    size_t offer_count;
    struct offer offers[LETTER_MAX_OFFERS];
};

struct ticket {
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

struct letter {
    enum letter_type type;
    uint64_t sender, job;
    struct piece piece;   /* TICKET (all of the input, or none), FETCH, INPUT, RESULT, MORE */
    uint64_t nanoseconds; /* RESULT, FAILURE */
    uint64_t spoken;      /* HOLD, and back in KEEP: how much else the machine has said. */
    union {
        const struct presence *presence;
        const struct ticket *ticket;
        const struct failure *failure;
        const struct limits *needs; /* DECLINE */
    };
};

/* Where a decoded letter's body lies. */
union letter_body {
    struct presence presence;
    struct ticket ticket;
    struct failure failure;
    struct limits needs;
};

/* A number as text, to be a table's key. */
struct letter_key {
    char text[17];
};

struct letter_key letter_key(uint64_t number);

void letter_put(struct buffer *to, const struct letter *letter);

/* The letter points into `body` and `data`. */
MUST_USE bool letter_get(struct letter *letter, union letter_body *body, const char *data,
                         size_t size);

/* How many bytes of input can travel with this ticket in a letter of `room` bytes. */
size_t letter_ticket_room(const struct ticket *ticket, size_t room);

/* The part of `total` bytes from `offset` that fits in a letter of `room` bytes, without data. */
struct piece letter_cut(uint64_t total, uint64_t offset, size_t room);

#endif
