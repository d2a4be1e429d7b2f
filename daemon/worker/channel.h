/* The worker's end of its socket. It blocks, and ends the process when the daemon has gone.
 * It wipes each message that it is done with, so that no job finds an earlier one's bytes here. */
#ifndef WORKER_CHANNEL_H
#define WORKER_CHANNEL_H

#include "wire/message.h"

struct channel {
    char received[2 * MESSAGE_MAX_BODY];
    size_t wiped, taken, size;
    int file;   /* A descriptor that came with a message, for the caller to close. */
    bool exact; /* Nothing is read ahead of the message that is asked for. */
    struct buffer sending;
    struct scratch *scratch; /* To remove before the process ends, or NULL. */
};

struct channel *channel_open(void);

/* Waits for the next message, and returns its body, which is valid until the next call. */
struct cursor channel_receive(struct channel *channel, struct message_header *header);

/* Waits for the next message of an exact channel, and leaves it in the socket. */
enum message_type channel_peek(struct channel *channel);

/* Sends a header and the first `size` bytes of its body, with `file` unless that is -1.
 * channel_send_more() sends the others. */
void channel_send(struct channel *channel, struct message_header header, const char *body,
                  size_t size, int file);
void channel_send_more(struct channel *channel, const char *data, size_t size);

#endif
