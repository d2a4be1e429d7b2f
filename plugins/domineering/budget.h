/* What a job may still spend, in memory and in effort, and why it had to halt.
 *
 * A halt sticks. From then on every computation returns at once with a harmless, meaningless
 * result, and nothing is remembered, so only the caller at the top need check.
 */
#ifndef DOMINEERING_BUDGET_H
#define DOMINEERING_BUDGET_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum halt {
    HALT_NONE,
    HALT_TIRED, /* The effort is spent. The only halt that budget_allow() lifts. */
    HALT_MEMORY,
    HALT_DEPTH,    /* Going on could overflow the stack. */
    HALT_PRECISION /* A fraction is finer than VALUE_FINEST. */
};

#define EFFORT_UNLIMITED INT64_MAX

struct budget {
    size_t limit, used; /* Bytes. */
    int64_t effort;     /* A unit is about the work of looking at one move. */
    enum halt halt;
};

static inline bool budget_halted(const struct budget *budget)
{
    return budget->halt != HALT_NONE;
}

/* The first reason is kept. */
void budget_halt(struct budget *budget, enum halt reason);

/* Sets the effort for the next attempt. False after a halt that is final. */
bool budget_allow(struct budget *budget, int64_t effort);

/* False if the job has halted, now or before. */
static inline bool budget_spend(struct budget *budget, int64_t effort)
{
    budget->effort -= effort;
    if (budget->effort < 0)
        budget_halt(budget, HALT_TIRED);
    return !budget_halted(budget);
}

/* Zeroed memory, or NULL. A job can do without what it only requests, so that does not halt it. */
void *budget_request(struct budget *budget, size_t size);
void *budget_demand(struct budget *budget, size_t size);
void budget_release(struct budget *budget, void *memory, size_t size);

/* An array that grows on demand. All zeros is an empty one. */
struct array {
    void *items;
    size_t count, bytes;
};

/* Adds an item of `size` bytes and returns it, unset; NULL if the job has halted. Items move. */
void *array_push(struct array *array, struct budget *budget, size_t size);
void array_release(struct array *array, struct budget *budget);

#endif
