#include "wire/socket.h"

#include "base/io.h"

#include <string.h>

ssize_t socket_send(int socket, const void *data, size_t size, int file, int flags)
{
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof file)] = {0};
    struct msghdr message = {.msg_iov = &(struct iovec){(void *)data, size}, .msg_iovlen = 1};
    if (file >= 0) {
        message.msg_control = control;
        message.msg_controllen = sizeof control;
        struct cmsghdr *rights = CMSG_FIRSTHDR(&message);
        *rights = (struct cmsghdr){
            .cmsg_len = CMSG_LEN(sizeof file), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
        memcpy(CMSG_DATA(rights), &file, sizeof file);
    }
    return sendmsg(socket, &message, flags | MSG_NOSIGNAL);
}

ssize_t socket_receive(int socket, void *data, size_t size, int *file, int flags)
{
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof *file)];
    struct msghdr message = {.msg_iov = &(struct iovec){data, size},
                             .msg_iovlen = 1,
                             .msg_control = control,
                             .msg_controllen = file ? CMSG_LEN(sizeof *file) : 0};
    ssize_t count = recvmsg(socket, &message, flags | MSG_CMSG_CLOEXEC);
    const struct cmsghdr *rights = count > 0 && file ? CMSG_FIRSTHDR(&message) : NULL;
    if (rights) {
        io_close(file);
        memcpy(file, CMSG_DATA(rights), sizeof *file);
    }
    return count;
}
