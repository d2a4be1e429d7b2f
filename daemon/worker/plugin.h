/* The worker of a plugin. The supervisor's one child loads the plugin and talks to the daemon. It
 * runs the jobs of a reusable plugin itself; for any other it is a zygote, which forks a process
 * for each job and never holds a job's bytes. A crash ends the whole worker. */
#ifndef WORKER_PLUGIN_H
#define WORKER_PLUGIN_H

#include "worker/channel.h"
#include "worker/supervisor.h"

/* With an empty path it loads nothing, and only proves that the sandbox works. */
_Noreturn void plugin_serve(struct channel *channel, const struct setup *setup);

#endif
