/* Finds the plugins and programs that may become solvers. It opens none of them. */
#ifndef CATALOG_CANDIDATES_H
#define CATALOG_CANDIDATES_H

#include "catalog/loader.h"

/* `candidates` must be zeroed, and is to be freed also after a failure. */
MUST_USE bool candidates_find(struct candidates *candidates, const struct catalog_request *request,
                              struct problem *problem);
void candidates_free(struct candidates *candidates);

#endif
