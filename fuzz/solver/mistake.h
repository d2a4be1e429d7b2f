/* For an oracle to read a refused file in plain ASCII up to its first mistake, and hold the error
 * to that place and to what was expected there. */
#ifndef SOLVER_MISTAKE_H
#define SOLVER_MISTAKE_H

#include "solver/solver.h"

struct rereading {
    const struct result *result;
    const char *start, *at; /* Of a string. */
    const char *gaps;       /* What ends a token. */
    bool strict;            /* Then letter case counts, and only blanks are skipped. */
};

/* False for a file that is not plain, holds one of `banned`, or has only blanks and line ends. */
bool reread_open(struct rereading *text, const struct result *result, const struct buffer *file,
                 const char *banned);

/* Each first moves to the next token, and takes it only if it fits. */
bool reread_word(struct rereading *text, const char *word);
bool reread_number(struct rereading *text, uint64_t min, uint64_t max, uint64_t *number);
bool reread_at_end(struct rereading *text);

/* These are for `strict`. False after holding the error to the mistake. */
bool reread_end_line(struct rereading *text);
bool reread_end_file(struct rereading *text);

/* Promises that the error is at the cursor and starts "expected <format>, found". The format may go
 * on past that. Returns false. */
__attribute__((format(printf, 2, 3))) bool reread_expected(const struct rereading *text,
                                                           const char *format, ...);

#endif
