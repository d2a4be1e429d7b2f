/* Each queue with a `keep` looks for what is old when that is due, and tells what came of it. */
#ifndef DAEMON_EXPIRIES_H
#define DAEMON_EXPIRIES_H

#include "core/state.h"

/* For a new core. */
void expiries_reset(void);

/* The queue has had new settings, or has been paused or resumed. */
void expiries_restart(const struct queue *queue);

/* After a turn of the loop. */
void expiries_check(void);

#endif
