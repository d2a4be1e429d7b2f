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
    struct table_node by_path, by_id;
    struct list link; /* A queue's own folder heads a list of its sub-folders. */
    bool seen;        /* By a scan, since the last one of the queue's own folder. */
    int id;           /* It is in watch->by_id while this is positive. */
    char key[16];     /* The id, as text. */
    char path[];      /* As in a scan. */
};

struct watch {
    uv_poll_t poll;
    int fd; /* Or a negative errno. */
    struct core *core;
    struct table by_path, by_id;
    int requests; /* The id of work/control/, or 0. */
    bool warned;
};

static struct folder *find_by_id(const struct watch *watch, int id)
{
    struct folder wanted;
    snprintf(wanted.key, sizeof wanted.key, "%d", id);
    struct table_node *entry = table_find(&watch->by_id, wanted.key);
    return entry ? CONTAINER_OF(entry, struct folder, by_id) : NULL;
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

static void pass_on(struct watch *watch, const struct inotify_event *event)
{
    struct folder *folder = find_by_id(watch, event->wd);
    if (event->mask & IN_Q_OVERFLOW) {
        core_events_lost(watch->core);
    } else if (event->wd == watch->requests) {
        core_request_event(watch->core);
    } else if (folder && (event->mask & IN_IGNORED)) {
        set_id(watch, folder, 0);
    } else if (folder && event->len > 0) {
        for (size_t i = 0; i < COUNT_OF(kinds); i++)
            if (event->mask & kinds[i].mask)
                (event->mask & IN_ISDIR ? core_folder_event : core_file_event)(
                    watch->core, folder->path, event->name, kinds[i].event);
    }
}

static void on_readable(uv_poll_t *poll, int status, int events)
{
    (void)status, (void)events;
    struct watch *watch = CONTAINER_OF(poll, struct watch, poll);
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

static struct folder *folder_of(struct watch *watch, const char *path)
{
    struct table_node *entry = table_find(&watch->by_path, path);
    if (entry)
        return CONTAINER_OF(entry, struct folder, by_path);
    size_t size = strlen(path) + 1;
    struct folder *folder = memory_zeroed(sizeof *folder + size);
    table_add(&watch->by_path, &folder->by_path, memcpy(folder->path, path, size));
    list_init(&folder->link);
    if (strchr(path, '/')) {
        struct path queue = names_join("", path);
        *strchr(queue.text, '/') = '\0';
        list_append(&folder_of(watch, queue.text)->link, &folder->link);
    }
    return folder;
}

static void replace_watch(struct watch *watch, struct folder *folder, int id)
{
    if (folder->id > 0)
        inotify_rm_watch(watch->fd, folder->id);
    set_id(watch, folder, id);
}

static void take_scan(struct watch *watch, const struct scan *scan)
{
    struct folder *folder = folder_of(watch, scan->path);
    folder->seen = true;
    if (scan->watch == folder->id)
        return;
    struct folder *other = find_by_id(watch, scan->watch);
    if (other)
        set_id(watch, other, 0); /* Its folder was renamed to this one. */
    replace_watch(watch, folder, scan->watch);

    bool is_gone = scan->watch == -ENOENT || scan->watch == -ENOTDIR;
    if (scan->watch < 0 && !is_gone && !scan->problem && !watch->warned) {
        log_warning("cannot watch in/%s: %s; its files are found only every 'rescan'", scan->path,
                    scan->watch == -ENOSPC
                        ? "too many inotify watches (sysctl fs.inotify.max_user_watches)"
                        : strerror(-scan->watch));
        watch->warned = true;
    }
}

/* A sub-folder that a whole walk has not met has been removed, or moved away with its watch. */
static void forget_unseen(struct watch *watch, struct folder *queue)
{
    list_each (link, &queue->link) {
        struct folder *folder = CONTAINER_OF(link, struct folder, link);
        if (folder->seen) {
            folder->seen = false;
            continue;
        }
        replace_watch(watch, folder, 0);
        table_remove(&watch->by_path, &folder->by_path);
        list_remove(link);
        free(folder);
    }
}

void watch_pause(struct watch *watch)
{
    if (watch->fd >= 0)
        uv_poll_stop(&watch->poll);
}

void watch_resume(struct watch *watch, const struct batch *batch)
{
    const struct scan *scans = batch->scans;
    size_t count = batch->scan_count;
    if (batch->requests.wanted && batch->requests.watch > 0)
        watch->requests = batch->requests.watch;
    for (size_t i = 0; i < count; i++)
        take_scan(watch, &scans[i]);
    for (size_t i = 0; i < count; i++)
        if (!strchr(scans[i].path, '/'))
            forget_unseen(watch, folder_of(watch, scans[i].path));
    if (watch->fd < 0)
        return;
    uv_poll_start(&watch->poll, UV_READABLE, on_readable);
    /* In a long walk, the next scan pauses it again before the loop has polled. */
    on_readable(&watch->poll, 0, UV_READABLE);
}

void watch_stop(struct watch *watch)
{
    if (watch->fd >= 0)
        uv_close((uv_handle_t *)&watch->poll, NULL);
}

void watch_free(struct watch *watch)
{
    for (struct table_node *entry = table_next(&watch->by_path, NULL), *next; entry; entry = next) {
        next = table_next(&watch->by_path, entry);
        free(CONTAINER_OF(entry, struct folder, by_path));
    }
    table_free(&watch->by_path);
    table_free(&watch->by_id);
    io_close(&watch->fd);
    free(watch);
}
