/* What a plugin says of itself, as plain data that can leave the worker's process. */
#ifndef HOST_MANIFEST_H
#define HOST_MANIFEST_H

#include "base/problem.h"

#include <spoold/plugin.h>

#define MANIFEST_NAME_SIZE 64
#define MANIFEST_TEXT_SIZE 256
#define MANIFEST_MAX_OPTIONS 32

struct manifest_option {
    char name[MANIFEST_NAME_SIZE];
    char help[MANIFEST_TEXT_SIZE];
    char default_value[MANIFEST_TEXT_SIZE];
    char choices[MANIFEST_TEXT_SIZE];
    uint32_t type; /* An enum spoold_type, once checked. */
    int64_t min, max;
};

struct manifest {
    char name[MANIFEST_NAME_SIZE];
    char version[MANIFEST_NAME_SIZE];
    char summary[MANIFEST_TEXT_SIZE];
    /* The descriptor of an older plugin ends before some of these, so ask here first. */
    bool has_probe, has_complete, has_generate, reusable;
    size_t option_count;
    struct manifest_option options[MANIFEST_MAX_OPTIONS];
};

/* Whether a solver, a queue or an option may have this name. */
bool manifest_name_valid(const char *name);

/* Copies and checks a plugin's descriptor, starting with its ABI. */
MUST_USE bool manifest_read(struct manifest *manifest, const struct spoold_plugin *plugin,
                            struct problem *problem);

/* Checks the names, types and defaults. */
MUST_USE bool manifest_check(const struct manifest *manifest, struct problem *problem);

const struct manifest_option *manifest_find_option(const struct manifest *manifest,
                                                   const char *name);

/* Checks a value as a user wrote it, and gives the number that the plugin will see. */
MUST_USE bool manifest_parse_value(const struct manifest_option *option, const char *text,
                                   int64_t *number, struct problem *problem);

#endif
