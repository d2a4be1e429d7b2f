/* A second reading of a file's names and comments, which leaves the bare programs for the
 * reference. */
#ifndef TARGETS_STRATEGY_SOURCE_H
#define TARGETS_STRATEGY_SOURCE_H

#include "base/buffer.h"

#include <stdbool.h>

struct place {
    size_t line, column, offset;
};

struct entry {
    size_t line, offset;
    char *name; /* Or NULL. */
};

struct source {
    struct buffer letters; /* In lower case, with no blanks, line ends, names or comments. */
    struct place *places;  /* Of each letter. */
    struct entry *entries; /* One for each program, if the letters are a job. */
    size_t count;
    size_t size; /* Of the file, up to and with the last letter. */
    bool has_names;
    struct buffer bad_name; /* What the error must expect and find, if the last entry has one, */
    size_t bad_offset;      /* and where. */
};

/* False, and stops there, at a name, a full stop or an end mark that is not allowed. Call
 * source_free() in any case. */
bool source_read(struct source *source, const struct buffer *file);
void source_free(struct source *source);

#endif
