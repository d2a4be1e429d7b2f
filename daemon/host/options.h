/* The values of one solver's options.
 *
 * Between the settings and the worker, options travel as lines of "key=value". A value holds no
 * control character, so that form needs no quoting. */
#ifndef HOST_OPTIONS_H
#define HOST_OPTIONS_H

#include "base/buffer.h"
#include "host/manifest.h"

/* The values point into the struct, so it must not be copied. */
struct options {
    struct spoold_value values[MANIFEST_MAX_OPTIONS];
    char texts[MANIFEST_MAX_OPTIONS][MANIFEST_TEXT_SIZE];
};

#define OPTIONS_MAX_SIZE ((size_t)MANIFEST_MAX_OPTIONS * (MANIFEST_NAME_SIZE + MANIFEST_TEXT_SIZE))

/* Checks one assignment against the manifest, and appends it to `lines`. */
MUST_USE bool options_add(struct buffer *lines, const struct manifest *manifest, const char *key,
                          const char *value, struct problem *problem);

/* Gives each option the last value that `lines` has for it, or else its default. */
MUST_USE bool options_parse(struct options *options, const struct manifest *manifest,
                            const char *lines, struct problem *problem);

#endif
