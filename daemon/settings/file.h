/* Reads the settings file. An error starts with "FILE:LINE: ". */
#ifndef SETTINGS_FILE_H
#define SETTINGS_FILE_H

#include "settings/settings.h"

#include <stdio.h>

MUST_USE struct settings *settings_read(const char *path, struct problem *problem);

/* The same for an open stream, which `path` only names. */
MUST_USE struct settings *settings_read_stream(FILE *stream, const char *path,
                                               struct problem *problem);

#endif
