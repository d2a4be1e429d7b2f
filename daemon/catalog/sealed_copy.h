/* Copies a plugin into memory that nobody can change, so that what happens to its file afterwards
 * does not reach the workers. */
#ifndef CATALOG_SEALED_COPY_H
#define CATALOG_SEALED_COPY_H

#include "base/problem.h"

/* Returns a descriptor, or a negative errno. Blocks. */
MUST_USE int sealed_copy_make(const char *path);

#endif
