/* The start of a program's one event loop. */
#ifndef POOL_EVENT_LOOP_H
#define POOL_EVENT_LOOP_H

#include "base/problem.h"

#include <uv.h>

/* As uv_loop_init(), which aborts if it is short of descriptors. A failure is logged. */
MUST_USE bool event_loop_init(uv_loop_t *loop);

#endif
