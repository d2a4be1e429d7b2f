/* Bytes on a local socket, with a descriptor. These return as send() and recv() do. */
#ifndef WIRE_SOCKET_H
#define WIRE_SOCKET_H

#include <sys/socket.h>

/* `file` goes with the first byte, unless it is -1. */
ssize_t socket_send(int socket, const void *data, size_t size, int file, int flags);

/* A descriptor that came replaces *file. If `file` is NULL, none is taken. */
ssize_t socket_receive(int socket, void *data, size_t size, int *file, int flags);

#endif
