#ifndef TARGETS_DOMINEERING_ERRORS_H
#define TARGETS_DOMINEERING_ERRORS_H

#include "solver/solver.h"

/* Promises the place and the words of the error for a file that is no job. */
void errors_check(const struct result *result, const struct buffer *file);

#endif
