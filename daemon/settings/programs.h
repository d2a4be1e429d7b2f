/* The [solver NAME] sections of the settings. */
#ifndef SETTINGS_PROGRAMS_H
#define SETTINGS_PROGRAMS_H

#include "host/manifest.h"
#include "host/program.h"

struct program_section {
    char name[MANIFEST_NAME_SIZE];
    unsigned line;
    struct program program;
};

/* `value` is the whole rest of its line, comment and all: a '#' may be in quotes. */
MUST_USE bool programs_set(struct program *program, const char *key, const char *value,
                           struct problem *problem);

#endif
