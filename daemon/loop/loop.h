/* Drives the core on libuv. It turns inotify's events and the time into the core's events, and runs
 * the core's batches on the thread pool. It decides nothing. */
#ifndef LOOP_LOOP_H
#define LOOP_LOOP_H

#include "core/core.h"

#include <uv.h>

struct loop;

/* Called each time that the core has run. It must not stop the loop from inside. */
typedef void loop_ran(void *context);

struct loop *loop_open(uv_loop_t *uv, struct spool *spool, struct executor *local, loop_ran *ran,
                       void *context);
struct core *loop_core(const struct loop *loop);

/* Makes the first scan before it returns, so that the folders are there, and watched, when the
 * daemon says that it is ready. Configure the core first. */
void loop_start(struct loop *loop);

/* Has the core run again before the loop next waits. */
void loop_wake(struct loop *loop);

/* Stop the executors first. Outcomes that are known are still published. Free it, and with it the
 * core, once libuv's loop has run out. */
void loop_stop(struct loop *loop);
void loop_free(struct loop *loop);

#endif
