/* The worker's end of its socket. It blocks, and ends the process when the daemon has gone.
 * It wipes each message that it is done with, so that no job finds an earlier one's bytes here. */
#ifndef WORKER_LINK_H
#define WORKER_LINK_H

#include "wire/message.h"

struct link {
    char received[2 * MESSAGE_MAX_BODY];
    size_t wiped, taken, size;
    int file;   /* A descriptor that came with a message, for the caller to close. */
    bool exact; /* Nothing is read ahead of the message that is asked for. */
    struct buffer sending;
    struct scratch *scratch; /* To remove before the process ends, or NULL. */
};

struct link *link_open(void);

/* Waits for the next message, and returns its body, which is valid until the next call. */
struct cursor link_receive(struct link *link, struct message_header *header);

/* Waits for the next message of an exact link, and leaves it in the socket. */
enum message_type link_peek(struct link *link);

/* Sends a header and the first `size` bytes of its body, with `file` unless that is -1.
 * link_send_more() sends the others. */
void link_send(struct link *link, struct message_header header, const char *body, size_t size,
               int file);
void link_send_more(struct link *link, const char *data, size_t size);

#endif
