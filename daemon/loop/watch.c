#include "loop/watch.h"

#include "base/io.h"
#include "base/log.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/inotify.h>
#include <unistd.h>

static const struct {
    uint32_t mask;
    enum file_event event;
} kinds[] = {
    {IN_CREATE, FILE_CREATED},     {IN_MOVED_TO, FILE_RENAMED}, {IN_MODIFY, FILE_WRITTEN},
    {IN_CLOSE_WRITE, FILE_CLOSED}, {IN_ATTRIB, FILE_TOUCHED},
};

struct folder {
    struct table_node by_queue, by_id;
    int id;       /* It is in watch->by_id while this is positive. */
    char key[16]; /* The id, as text. */
    char queue[];
};

struct watch {
    uv_poll_t poll;
    int fd; /* Or a negative errno. */
    struct core *core;
    struct table by_queue, by_id;
    bool warned;
};

static struct folder *find_by_id(const struct watch *watch, int id)
{
    struct folder wanted;
    snprintf(wanted.key, sizeof wanted.key, "%d", id);
    struct table_node *entry = table_find(&watch->by_id, wanted.key);
    return entry ? CONTAINER_OF(entry, struct folder, by_id) : NULL;
}

static void pass_on(const struct watch *watch, const struct inotify_event *event)
{
    const struct folder *folder = find_by_id(watch, event->wd);
    if (event->mask & IN_Q_OVERFLOW) {
        core_events_lost(watch->core);
    } else if (folder && (event->mask & IN_ISDIR)) {
        if ((event->mask & (IN_CREATE | IN_MOVED_TO)) && !folder->queue[0])
            core_folder_event(watch->core, event->name);
    } else if (folder) {
        for (size_t i = 0; i < COUNT_OF(kinds); i++)
            if (event->mask & kinds[i].mask)
                core_file_event(watch->core, folder->queue, event->name, kinds[i].event);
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

struct watch *watch_open(uv_loop_t *loop, struct core *core)
{
    struct watch *watch = memory_zeroed(sizeof *watch);
    SCOPED_FD fd = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
    int error = fd < 0 ? -errno : uv_poll_init(loop, &watch->poll, fd);
    watch->fd = error ? error : io_take(&fd);
    watch->core = core;
    return watch;
}

int watch_add(void *watch, int folder)
{
    int fd = ((const struct watch *)watch)->fd;
    if (fd < 0)
        return fd;
    uint32_t mask = IN_ONLYDIR | IN_EXCL_UNLINK;
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        mask |= kinds[i].mask;

    /* Through the descriptor, since a path could have become a link by now. */
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", folder);
    int id = inotify_add_watch(fd, path, mask);
    return id >= 0 ? id : -errno;
}

static struct folder *folder_of(struct watch *watch, const char *queue)
{
    struct table_node *entry = table_find(&watch->by_queue, queue);
    if (entry)
        return CONTAINER_OF(entry, struct folder, by_queue);
    size_t size = strlen(queue) + 1;
    struct folder *folder = memory_zeroed(sizeof *folder + size);
    table_add(&watch->by_queue, &folder->by_queue, memcpy(folder->queue, queue, size));
    return folder;
}

static void set_id(struct watch *watch, struct folder *folder, int id)
{
    if (folder->id > 0)
        table_remove(&watch->by_id, &folder->by_id);
    folder->id = id;
    snprintf(folder->key, sizeof folder->key, "%d", id);
    if (id > 0)
        table_add(&watch->by_id, &folder->by_id, folder->key);
}

static void take_scan(struct watch *watch, const struct scan *scan)
{
    struct folder *folder = folder_of(watch, scan->queue);
    if (scan->watch == folder->id)
        return;
    struct folder *other = find_by_id(watch, scan->watch);
    if (other)
        set_id(watch, other, 0); /* Its folder was renamed to this one. */
    if (folder->id > 0)
        inotify_rm_watch(watch->fd, folder->id);
    set_id(watch, folder, scan->watch);

    if (scan->watch < 0 && scan->watch != -ENOENT && !scan->problem && !watch->warned) {
        log_warning("cannot watch in/%s: %s; its files are found only every 'rescan'", scan->queue,
                    scan->watch == -ENOSPC ? "too many inotify watches" : strerror(-scan->watch));
        watch->warned = true;
    }
}

void watch_pause(struct watch *watch)
{
    if (watch->fd >= 0)
        uv_poll_stop(&watch->poll);
}

void watch_resume(struct watch *watch, const struct scan *scans, size_t count)
{
    for (size_t i = 0; i < count; i++)
        take_scan(watch, &scans[i]);
    if (watch->fd >= 0)
        uv_poll_start(&watch->poll, UV_READABLE, on_readable);
}

void watch_stop(struct watch *watch)
{
    if (watch->fd >= 0)
        uv_close((uv_handle_t *)&watch->poll, NULL);
}

void watch_free(struct watch *watch)
{
    for (struct table_node *entry = table_next(&watch->by_queue, NULL), *next; entry;
         entry = next) {
        next = table_next(&watch->by_queue, entry);
        free(CONTAINER_OF(entry, struct folder, by_queue));
    }
    table_free(&watch->by_queue);
    table_free(&watch->by_id);
    io_close(&watch->fd);
    free(watch);
}
