/* `spoolctl solve --output`: runs each file of a tree with no daemon, on all processors. */
#ifndef SPOOLCTL_SOLVE_TREE_H
#define SPOOLCTL_SOLVE_TREE_H

#include "spoolctl/run.h"

/* request->path is the folder. Reports any failure, and returns the exit status. */
int solve_tree(const struct run_request *request, const char *output);

#endif
