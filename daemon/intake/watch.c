#include "intake/watch.h"

#include "base/io.h"

#include <errno.h>
#include <sys/inotify.h>
#include <unistd.h>

static const struct {
    uint32_t mask;
    enum sign sign;
} signs[] = {
    {IN_CREATE, SIGN_CREATED},     {IN_MOVED_TO, SIGN_RENAMED}, {IN_MODIFY, SIGN_WRITTEN},
    {IN_CLOSE_WRITE, SIGN_CLOSED}, {IN_ATTRIB, SIGN_TOUCHED},
};

static void pass_on(const struct watch *watch, const struct inotify_event *event)
{
    if (event->mask & IN_Q_OVERFLOW) {
        watch->events->overflow(watch->owner);
    } else if (event->mask & IN_ISDIR) {
        if (event->mask & (IN_CREATE | IN_MOVED_TO))
            watch->events->folder(watch->owner, event->wd, event->name);
    } else {
        for (size_t i = 0; i < COUNT_OF(signs); i++)
            if (event->mask & signs[i].mask)
                watch->events->file(watch->owner, event->wd, event->name, signs[i].sign);
    }
}

static void on_readable(uv_poll_t *poll, int status, int events)
{
    (void)status, (void)events;
    const struct watch *watch = CONTAINER_OF(poll, struct watch, poll);
    _Alignas(struct inotify_event) char data[64 << 10];
    ssize_t size = read(watch->fd, data, sizeof data);
    for (ssize_t at = 0; at < size;) {
        const struct inotify_event *event = (const void *)(data + at);
        pass_on(watch, event);
        at += (ssize_t)(sizeof *event + event->len);
    }
}

void watch_open(struct watch *watch, uv_loop_t *loop, const struct watch_events *events,
                void *owner)
{
    SCOPED_FD fd = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
    int error = fd < 0 ? -errno : uv_poll_init(loop, &watch->poll, fd);
    watch->fd = error ? error : io_take(&fd);
    watch->events = events;
    watch->owner = owner;
    watch_pause(watch, false);
}

void watch_pause(struct watch *watch, bool paused)
{
    if (watch->fd < 0)
        return;
    if (paused)
        uv_poll_stop(&watch->poll);
    else
        uv_poll_start(&watch->poll, UV_READABLE, on_readable);
}

int watch_add(const struct watch *watch, int folder)
{
    if (watch->fd < 0)
        return watch->fd;
    uint32_t mask = IN_ONLYDIR | IN_EXCL_UNLINK;
    for (size_t i = 0; i < COUNT_OF(signs); i++)
        mask |= signs[i].mask;

    /* Through the descriptor, since a path could have become a link by now. */
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", folder);
    int id = inotify_add_watch(watch->fd, path, mask);
    return id >= 0 ? id : -errno;
}

void watch_remove(const struct watch *watch, int id)
{
    inotify_rm_watch(watch->fd, id);
}

void watch_stop(struct watch *watch)
{
    if (watch->fd >= 0)
        uv_close((uv_handle_t *)&watch->poll, NULL);
}

void watch_close(struct watch *watch)
{
    io_close(&watch->fd);
}
