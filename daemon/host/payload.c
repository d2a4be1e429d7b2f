#include "host/payload.h"

#include "base/io.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <spoold/plugin.h>
#include <stdlib.h>
#include <sys/vfs.h>

static bool is_local(int fd)
{
    struct statfs disk;
    long type = fstatfs(fd, &disk) == 0 ? (long)disk.f_type : 0;
    return type == EXT4_SUPER_MAGIC || type == XFS_SUPER_MAGIC || type == BTRFS_SUPER_MAGIC ||
           type == TMPFS_MAGIC || type == OVERLAYFS_SUPER_MAGIC;
}

static int fill(struct payload *payload, int fd)
{
    payload->data = malloc(payload->held + 1);
    if (!payload->data)
        return -ENOMEM;
    ssize_t count = io_read_at(fd, payload->data, payload->held, 0);
    if (count < 0)
        return (int)count;
    if ((size_t)count < payload->held)
        return -EAGAIN;
    if (payload->held < payload->size && (payload->fd = fcntl(fd, F_DUPFD_CLOEXEC, 0)) < 0)
        return -errno;
    payload->is_local = payload->fd >= 0 && is_local(fd);
    return 0;
}

int payload_load(struct payload *payload, int fd, uint64_t size)
{
    *payload = PAYLOAD_NONE;
    payload->size = size;
    payload->held = size <= PAYLOAD_SMALL ? (size_t)size : SPOOLD_PROBE_SIZE;
    int error = fill(payload, fd);
    if (error)
        payload_free(payload);
    return error;
}

size_t payload_probe_size(const struct payload *payload)
{
    return payload->held < SPOOLD_PROBE_SIZE ? payload->held : SPOOLD_PROBE_SIZE;
}

void payload_free(struct payload *payload)
{
    free(payload->data);
    io_close(&payload->fd);
    *payload = PAYLOAD_NONE;
}
