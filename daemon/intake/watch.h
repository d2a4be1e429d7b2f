/* inotify, under uv_poll: libuv's own watcher cannot tell a rename from a create, and hides both
 * closes and overflows. */
#ifndef INTAKE_WATCH_H
#define INTAKE_WATCH_H

#include "intake/arrivals.h"

#include <uv.h>

struct watch_events {
    void (*file)(void *owner, int id, const char *name, enum sign sign);
    void (*folder)(void *owner, int id, const char *name); /* One has appeared inside. */
    void (*overflow)(void *owner);
};

struct watch {
    uv_poll_t poll;
    int fd; /* Or a negative errno, if there are no events to be had. */
    const struct watch_events *events;
    void *owner;
};

void watch_open(struct watch *watch, uv_loop_t *loop, const struct watch_events *events,
                void *owner);

/* Returns the folder's id, the same each time, or a negative errno. For any thread. */
int watch_add(const struct watch *watch, int folder);
void watch_remove(const struct watch *watch, int id);

/* While it is paused, the kernel keeps the events. */
void watch_pause(struct watch *watch, bool paused);

/* Close it once the loop has run out. */
void watch_stop(struct watch *watch);
void watch_close(struct watch *watch);

#endif
