/* The value of a condition, as the set of histories in which it holds.
 *
 * The rule groups to the right, so a test settles some histories for good (as false before AND, as
 * true before OR) and leaves the others open for the rest. So it is taken one test at a time. */
#ifndef STRATEGY_CONDITION_H
#define STRATEGY_CONDITION_H

#include "history.h"

struct test {
    bool yours, last2, unequal;
    enum move move;
};

struct condition {
    uint32_t holds, open;
};

static inline struct condition condition_start(void)
{
    return (struct condition){.open = HISTORIES_ALL};
}

/* Masks stand in for branches, which could not be predicted. */
static inline void condition_add(struct condition *condition, struct test test, bool before_and)
{
    uint32_t passed = histories_where(test.yours, test.last2, test.move) ^ -(uint32_t)test.unequal;
    uint32_t settles_true = (uint32_t)before_and - 1;
    condition->holds |= condition->open & passed & settles_true;
    condition->open &= passed ^ settles_true;
}

#endif
