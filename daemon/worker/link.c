#include "worker/link.h"

#include "base/io.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

static void receive_some(struct link *link)
{
    link->size -= link->taken;
    memmove(link->received, link->received + link->taken, link->size);
    memset(link->received + link->size, 0, link->taken);
    link->taken = link->wiped = 0;

    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(int))];
    struct iovec room = {link->received + link->size, sizeof link->received - link->size};
    struct msghdr message = {.msg_iov = &room,
                             .msg_iovlen = 1,
                             .msg_control = control,
                             .msg_controllen = sizeof control};
    ssize_t count = TEMP_FAILURE_RETRY(recvmsg(MESSAGE_FD, &message, 0));
    if (count <= 0)
        _exit(0);
    link->size += (size_t)count;

    const struct cmsghdr *rights = CMSG_FIRSTHDR(&message);
    if (rights)
        memcpy(&link->file, CMSG_DATA(rights), sizeof link->file);
}

static const char *take(struct link *link, size_t size)
{
    while (link->size - link->taken < size)
        receive_some(link);
    link->taken += size;
    return link->received + link->taken - size;
}

struct cursor link_receive(struct link *link, struct message_header *header)
{
    memset(link->received + link->wiped, 0, link->taken - link->wiped);
    link->wiped = link->taken;
    if (!message_get_header(take(link, MESSAGE_HEADER_SIZE), header) ||
        header->size > MESSAGE_MAX_BODY)
        _exit(2);
    return (struct cursor){.data = take(link, (size_t)header->size), .size = (size_t)header->size};
}

void link_send(struct link *link, struct message_header header, const char *body, size_t size)
{
    message_put_header(&link->sending, header);
    buffer_add(&link->sending, body, size);
    link_send_more(link->sending.data, link->sending.size);
    memset(link->sending.data, 0, link->sending.size);
    link->sending.size = 0;
}

void link_send_more(const char *data, size_t size)
{
    if (io_write(MESSAGE_FD, data, size) != 0)
        _exit(0);
}
