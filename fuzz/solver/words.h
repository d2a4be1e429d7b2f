/* The plainest reading of a clean file (see layout.h), for an oracle to tell whether it is a job.
 */
#ifndef SOLVER_WORDS_H
#define SOLVER_WORDS_H

#include "base/buffer.h"

#include <stdbool.h>
#include <stdint.h>

struct words {
    const char *at, *end;
    const char *gaps; /* What separates them. */
};

struct words words_open(const struct buffer *clean, const char *gaps);

/* Each first skips any gap. The two that take a word leave one that does not fit. */
bool words_ended(struct words *words);
bool words_take(struct words *words, const char *word);
bool words_number(struct words *words, uint64_t max, uint64_t *number);

/* Takes `lines` lines, and says whether each has `count` words. */
bool words_lines(struct words *words, size_t lines, size_t count);

#endif
