/* Finds the programs' other parts. The build tree and every prefix have the same shape. */
#ifndef POOL_LAYOUT_H
#define POOL_LAYOUT_H

#include "base/problem.h"

#include <linux/limits.h>

struct layout {
    char worker[PATH_MAX];
    char plugins[PATH_MAX];
};

/* Call it at start: after an upgrade, the running program's own path no longer exists. */
MUST_USE bool layout_find(struct layout *layout, struct problem *problem);

#endif
