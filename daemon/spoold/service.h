/* The daemon's life: start, signals, reloads, and what systemd is told. */
#ifndef SPOOLD_SERVICE_H
#define SPOOLD_SERVICE_H

#include "spoold/role.h"

/* First of all: a signal then waits for service_run(), and no later thread takes one. */
void service_hold_signals(void);

/* Returns the exit status. Without a role it only checks the configuration. */
int service_run(const struct arguments *arguments, const struct role *role);

/* For a role that is done. It is stopped on the loop's next turn. */
void service_finish(struct service *service, int status);

#endif
