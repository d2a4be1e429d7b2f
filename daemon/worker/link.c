#include "worker/link.h"

#include "base/io.h"
#include "base/memory.h"
#include "wire/socket.h"
#include "worker/scratch.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

static _Noreturn void hang_up(struct link *link)
{
    if (link->scratch)
        scratch_close(link->scratch);
    _exit(0);
}

struct link *link_open(void)
{
    struct link *link = memory_zeroed(sizeof *link);
    link->file = -1;
    /* Replies must still go out when a plugin has used up the memory. */
    buffer_room(&link->sending, MESSAGE_HEADER_SIZE + MESSAGE_MAX_BODY);
    return link;
}

static void receive_some(struct link *link, size_t wanted)
{
    link->size -= link->taken;
    memmove(link->received, link->received + link->taken, link->size);
    memset(link->received + link->size, 0, link->taken);
    link->taken = link->wiped = 0;

    size_t room = (link->exact ? wanted : sizeof link->received) - link->size;
    ssize_t count = TEMP_FAILURE_RETRY(
        socket_receive(MESSAGE_FD, link->received + link->size, room, &link->file, 0));
    if (count <= 0)
        hang_up(link);
    link->size += (size_t)count;
}

static const char *take(struct link *link, size_t size)
{
    while (link->size - link->taken < size)
        receive_some(link, size);
    link->taken += size;
    return link->received + link->taken - size;
}

struct cursor link_receive(struct link *link, struct message_header *header)
{
    memset(link->received + link->wiped, 0, link->taken - link->wiped);
    link->wiped = link->taken;
    if (!message_get_header(take(link, MESSAGE_HEADER_SIZE), header) ||
        header->size > MESSAGE_MAX_BODY)
        hang_up(link);
    return (struct cursor){.data = take(link, (size_t)header->size), .size = (size_t)header->size};
}

enum message_type link_peek(struct link *link)
{
    char start[MESSAGE_HEADER_SIZE];
    struct message_header header;
    /* A batch may have been cut inside a header, and a peek returns what there is. */
    for (ssize_t count = 0; count < (ssize_t)sizeof start;)
        if ((count = TEMP_FAILURE_RETRY(recv(MESSAGE_FD, start, sizeof start, MSG_PEEK))) <= 0)
            hang_up(link);
    if (!message_get_header(start, &header))
        hang_up(link);
    return header.type;
}

void link_send(struct link *link, struct message_header header, const char *body, size_t size,
               int file)
{
    struct buffer *sending = &link->sending;
    message_put_header(sending, header);
    buffer_add(sending, body, size);
    size_t sent = file < 0 ? 0 : 1;
    if (sent && socket_send(MESSAGE_FD, sending->data, sent, file, 0) < 0)
        hang_up(link);
    link_send_more(link, sending->data + sent, sending->size - sent);
    memset(sending->data, 0, sending->size);
    sending->size = 0;
}

void link_send_more(struct link *link, const char *data, size_t size)
{
    if (io_write(MESSAGE_FD, data, size) != 0)
        hang_up(link);
}
