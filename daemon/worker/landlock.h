/* Limits what the worker can open while it loads its plugin, the only time that it can open at all.
 */
#ifndef WORKER_LANDLOCK_H
#define WORKER_LANDLOCK_H

#include "base/problem.h"

/* Leaves read access to the plugin and the system's libraries, and to nothing else. On a kernel
 * without Landlock it succeeds with *enforced false. */
MUST_USE bool landlock_confine(const char *plugin, bool *enforced, struct problem *problem);

#endif
