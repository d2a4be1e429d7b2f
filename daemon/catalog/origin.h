/* A plugin may find its libraries by $ORIGIN, the folder that it is loaded from. A copy in memory
 * has no such folder, so its workers load it with the plugin's own as their working directory. */
#ifndef CATALOG_ORIGIN_H
#define CATALOG_ORIGIN_H

#include <stddef.h>

/* Rewrites $ORIGIN in a library's search paths as a path of the same length to the working
 * directory. Any bytes will do: what is no library is left for the loader to refuse. */
void origin_make_relative(char *data, size_t size);

#endif
