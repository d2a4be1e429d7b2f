/* What the history tells of one job, and the line that holds it. No system calls here.
 *
 * Each field of a line ends with a tab, and its text is escaped. So a line that a crash has cut
 * short lacks a tab, and is no record. A later release may add fields at the end. */
#ifndef SPOOL_RECORD_H
#define SPOOL_RECORD_H

#include "base/buffer.h"

#include <stdbool.h>
#include <stdint.h>

struct record {
    uint64_t id;
    const char *name, *outcome;
    uint64_t arrived, started, finished; /* ms since 1970 */
    uint64_t duration;                   /* µs in the solver */
    uint64_t input_size, result_size;
    const char *solver, *version, *message; /* Each may be empty. */
    const char *input, *result;             /* Paths from the spool's root. */
};

/* Appends the line, with its line feed. */
void record_print(struct buffer *to, const struct record *record);

/* Cuts up a line, which comes without its line feed. The record points into it, and its texts are
 * still escaped if it is as the daemon wrote it. */
bool record_parse(char *line, size_t size, struct record *record);

bool record_is_solved(const struct record *record);

#endif
