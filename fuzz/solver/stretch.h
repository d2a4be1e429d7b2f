/* Lets a short input stand for a long file, so that a fuzzer can reach a solver's limits.
 *
 * "{3:move @ onto 9 }" becomes "move 0 onto 9 move 1 onto 9 move 2 onto 9 ". No bundled format has
 * a use for braces, and those that do not fit this pattern stay. */
#ifndef SOLVER_STRETCH_H
#define SOLVER_STRETCH_H

#include "base/buffer.h"
#include "harness/choices.h"

#include <stdbool.h>

/* Appends the file. False if it would be too long, or is long and the pace forbids it. */
bool stretch(struct buffer *to, struct choices file);

#endif
