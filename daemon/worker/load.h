/* Confines the process for good, and loads the plugin into it. */
#ifndef WORKER_LOAD_H
#define WORKER_LOAD_H

#include "wire/message.h"

/* The plugin's constructors already run confined. With an empty path it loads nothing, and only
 * proves that the sandbox works. Set the arenas aside first: all later memory counts as the job's.
 */
MUST_USE bool load_confined(const struct setup *setup, const struct spoold_plugin **plugin,
                            bool *has_landlock, struct problem *problem);

#endif
