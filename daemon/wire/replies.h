/* Cuts the bytes that come from a worker into replies, and decodes them. None of those bytes is
 * trusted: every size is bounded before anything is allocated for it. No I/O here. */
#ifndef WIRE_REPLIES_H
#define WIRE_REPLIES_H

#include "wire/message.h"

struct reply {
    struct message_header header;
    enum verdict verdict; /* FAILURE */
    union {
        struct greeting greeting;     /* READY */
        struct diagnostic diagnostic; /* FAILURE; and its message for UNUSABLE */
        uint64_t number;              /* SCORE, RESULT_FILE */
        char *result;                 /* RESULT: header.size bytes, which the caller frees */
    };
};

/* Zero it, and set max_result. */
struct replies {
    uint64_t max_result;
    struct buffer received;
    size_t taken;                 /* How much of `received` is spent. */
    struct message_header header; /* Of the result being received, if there is one. */
    char *result;
    size_t result_size;
};

enum replies_status {
    REPLIES_GOT,
    REPLIES_NEED_MORE,
    REPLIES_GARBLED,  /* Final. */
    REPLIES_NO_MEMORY /* Final. */
};

/* Where the next bytes go. After replies_fill(), call replies_next() until it needs more. */
char *replies_room(struct replies *replies, size_t *size);
void replies_fill(struct replies *replies, size_t size);
enum replies_status replies_next(struct replies *replies, struct reply *reply);

/* Whether a part of a result has come, and the rest has not. */
bool replies_amid_result(const struct replies *replies);

void replies_free(struct replies *replies);

#endif
