#include "worker/channel.h"

#include "base/io.h"
#include "base/memory.h"
#include "wire/socket.h"
#include "worker/scratch.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

static _Noreturn void hang_up(struct channel *channel)
{
    if (channel->scratch)
        scratch_close(channel->scratch);
    _exit(0);
}

struct channel *channel_open(void)
{
    struct channel *channel = memory_zeroed(sizeof *channel);
    channel->file = -1;
    /* Replies must still go out when a plugin has used up the memory. */
    buffer_room(&channel->sending, MESSAGE_HEADER_SIZE + MESSAGE_MAX_BODY);
    return channel;
}

static void receive_some(struct channel *channel, size_t wanted)
{
    channel->size -= channel->taken;
    memmove(channel->received, channel->received + channel->taken, channel->size);
    memset(channel->received + channel->size, 0, channel->taken);
    channel->taken = channel->wiped = 0;

    size_t room = (channel->exact ? wanted : sizeof channel->received) - channel->size;
    ssize_t count = TEMP_FAILURE_RETRY(
        socket_receive(MESSAGE_FD, channel->received + channel->size, room, &channel->file, 0));
    if (count <= 0)
        hang_up(channel);
    channel->size += (size_t)count;
}

static const char *take(struct channel *channel, size_t size)
{
    while (channel->size - channel->taken < size)
        receive_some(channel, size);
    channel->taken += size;
    return channel->received + channel->taken - size;
}

struct cursor channel_receive(struct channel *channel, struct message_header *header)
{
    memset(channel->received + channel->wiped, 0, channel->taken - channel->wiped);
    channel->wiped = channel->taken;
    if (!message_get_header(take(channel, MESSAGE_HEADER_SIZE), header) ||
        header->size > MESSAGE_MAX_BODY)
        hang_up(channel);
    return (struct cursor){.data = take(channel, (size_t)header->size),
                           .size = (size_t)header->size};
}

enum message_type channel_peek(struct channel *channel)
{
    char start[MESSAGE_HEADER_SIZE];
    struct message_header header;
    /* A batch may have been cut inside a header, and a peek returns what there is. */
    for (ssize_t count = 0; count < (ssize_t)sizeof start;)
        if ((count = TEMP_FAILURE_RETRY(recv(MESSAGE_FD, start, sizeof start, MSG_PEEK))) <= 0)
            hang_up(channel);
    if (!message_get_header(start, &header))
        hang_up(channel);
    return header.type;
}

void channel_send(struct channel *channel, struct message_header header, const char *body,
                  size_t size, int file)
{
    struct buffer *sending = &channel->sending;
    message_put_header(sending, header);
    buffer_add(sending, body, size);
    size_t sent = file < 0 ? 0 : 1; /* A descriptor goes with the first byte. */
    if (sent && socket_send(MESSAGE_FD, sending->data, sent, file, 0) < 0)
        hang_up(channel);
    channel_send_more(channel, sending->data + sent, sending->size - sent);
    memset(sending->data, 0, sending->size);
    sending->size = 0;
}

void channel_send_more(struct channel *channel, const char *data, size_t size)
{
    if (io_write(MESSAGE_FD, data, size) != 0)
        hang_up(channel);
}
