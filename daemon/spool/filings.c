#include "spool/filings.h"

#include "base/io.h"

#include <errno.h>
#include <stdalign.h>
#include <sys/inotify.h>
#include <unistd.h>

static int add_folder(int watch, const struct spool *spool, enum area area, const char *queue)
{
    SCOPED_FD folder = spool_folder(spool, area, queue);
    if (folder < 0)
        return folder;
    return inotify_add_watch(watch, io_path(folder).text, IN_MOVED_TO | IN_MOVE_SELF) < 0 ? -errno
                                                                                          : 0;
}

int filings_watch(const struct spool *spool, const char *queue)
{
    SCOPED_FD watch = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
    int error = watch < 0 ? -errno : add_folder(watch, spool, AREA_DONE, queue);
    if (!error)
        error = add_folder(watch, spool, AREA_FAILED, queue);
    return error ? error : io_take(&watch);
}

bool filings_read(int watch, const char *queue, browse_visit *visit, void *context)
{
    alignas(struct inotify_event) char events[16 << 10];
    for (ssize_t size; (size = read(watch, events, sizeof events)) > 0;) {
        for (const char *at = events; at < events + size;) {
            const struct inotify_event *event = (const void *)at;
            if (!(event->mask & IN_MOVED_TO))
                return false;
            struct browse_entry entry = {.name = event->name, .is_folder = event->mask & IN_ISDIR};
            entry.kind = names_parse(queue, entry.name, &entry.label);
            visit(context, &entry);
            at += sizeof *event + event->len;
        }
    }
    return errno == EAGAIN;
}
