/* Limits what the worker can open while it loads its plugin, the only time that it can open at all.
 */
#ifndef WORKER_LANDLOCK_H
#define WORKER_LANDLOCK_H

#include "base/problem.h"

/* Leaves read access to the file open as `plugin`, unless that is -1, and to the system's
 * libraries, and to nothing else. On a kernel without Landlock it succeeds with *enforced false. */
MUST_USE bool landlock_confine(int plugin, bool *enforced, struct problem *problem);

#endif
