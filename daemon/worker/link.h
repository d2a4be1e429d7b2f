/* The worker's end of its socket. It blocks, and ends the process when the daemon has gone.
 * It wipes each message that it is done with, so that no job finds an earlier one's bytes here. */
#ifndef WORKER_LINK_H
#define WORKER_LINK_H

#include "wire/message.h"

/* Zero it, and set `file` to -1. */
struct link {
    char received[2 * MESSAGE_MAX_BODY];
    size_t wiped, taken, size;
    int file; /* A descriptor that came with a message, for the caller to close. */
    struct buffer sending;
};

/* Waits for the next message, and returns its body, which is valid until the next call. */
struct cursor link_receive(struct link *link, struct message_header *header);

/* Sends a header and the first `size` bytes of its body. link_send_more() sends the others. */
void link_send(struct link *link, struct message_header header, const char *body, size_t size);
void link_send_more(const char *data, size_t size);

#endif
