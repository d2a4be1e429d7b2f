/* The words for failures that the host detects: what happened, the limit, and the setting. */
#ifndef POOL_BLAME_H
#define POOL_BLAME_H

#include "pool/task.h"

/* For VERDICT_TIMED_OUT, VERDICT_NO_MEMORY and VERDICT_OUTPUT_TOO_LARGE. */
void blame_limit(struct outcome *outcome, enum verdict verdict, const struct limits *limits);

void blame_inspection_time(struct outcome *outcome, int64_t limit);
void blame_printing(struct outcome *outcome, int64_t limit);
void blame_input_size(struct outcome *outcome, int64_t max_input);
void blame_garbage(struct outcome *outcome);

/* How a worker's process ended. */
struct death {
    int64_t status;
    int signal;
    enum verdict verdict;
    const char *cause;             /* As its supervisor gave it, or NULL. */
    const char *stack, *last_line; /* May be empty. */
};

void blame_death(struct outcome *outcome, const struct death *death, const struct limits *limits);

#endif
