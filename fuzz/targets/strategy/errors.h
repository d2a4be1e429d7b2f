#ifndef TARGETS_STRATEGY_ERRORS_H
#define TARGETS_STRATEGY_ERRORS_H

#include "solver/solver.h"
#include "targets/strategy/source.h"

/* Promises the place and the words of the error for a file that is no job. */
void errors_check(const struct result *result, const struct buffer *file,
                  const struct source *source, bool strict);

#endif
