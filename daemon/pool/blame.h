/* The words for failures that the host detects: what happened, the limit, and the setting. */
#ifndef POOL_BLAME_H
#define POOL_BLAME_H

#include "pool/task.h"

/* For VERDICT_TIMED_OUT, VERDICT_NO_MEMORY and VERDICT_OUTPUT_TOO_LARGE. */
void blame_limit(struct outcome *outcome, enum verdict verdict, const struct limits *limits);

void blame_inspection_time(struct outcome *outcome, int64_t limit);
void blame_printing(struct outcome *outcome, int64_t limit);
void blame_input_size(struct outcome *outcome, int64_t max_input);
void blame_system_call(struct outcome *outcome, int number);
void blame_stack(struct outcome *outcome);
void blame_garbage(struct outcome *outcome);

/* `last_line` is what the worker last printed, or empty. */
void blame_death(struct outcome *outcome, int64_t status, int signal, const char *last_line);

#endif
