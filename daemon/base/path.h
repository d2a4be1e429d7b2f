/* Paths as text. Nothing here looks at a file. */
#ifndef BASE_PATH_H
#define BASE_PATH_H

#include <stdbool.h>

/* Whether `path` is `folder` or lies below it. Both are in the form that realpath() gives. */
bool path_is_within(const char *path, const char *folder);

/* Puts the working folder before a relative path. The caller frees the result. */
char *path_absolute(const char *path);

#endif
