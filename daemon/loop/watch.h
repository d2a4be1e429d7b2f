/* Brings the core the events of the folders in in/. This is inotify under uv_poll: libuv's own
 * watcher cannot tell a rename from a create, and hides both closes and overflows. */
#ifndef LOOP_WATCH_H
#define LOOP_WATCH_H

#include "core/core.h"

#include <uv.h>

struct watch;

/* Without inotify it warns, at the first scan, and brings no events. */
struct watch *watch_open(uv_loop_t *loop, struct core *core);

/* A batch_watch, for any thread. Returns the folder's id, the same each time, or a negative errno.
 */
int watch_add(void *watch, int folder);

/* A scan may add a watch, whose events mean nothing until the scan has told its id. Meanwhile the
 * kernel keeps them. */
void watch_pause(struct watch *watch);
void watch_resume(struct watch *watch, const struct batch *batch);

/* Free it once the loop has run out. */
void watch_stop(struct watch *watch);
void watch_free(struct watch *watch);

#endif
