/* Whoever can replace a solver's code reads its jobs and writes their answers, so not just anyone
 * may. */
#ifndef HOST_OWNERSHIP_H
#define HOST_OWNERSHIP_H

#include "base/problem.h"

/* Checks the file at an absolute path, and every folder and symbolic link on the way to it. */
MUST_USE bool ownership_check(const char *plugin, struct problem *problem);

#endif
