/* Finds the branches that a program never takes, against any opponent and in any round. */
#ifndef STRATEGY_BRANCHES_H
#define STRATEGY_BRANCHES_H

#include "field.h"

struct dead_branch {
    uint32_t program;
    uint64_t line, column; /* Of its keyword, */
    const char *keyword;   /* "THEN" or "ELSE". */
    /* No history at all leads here. Otherwise some do, but the program's own moves avoid them. */
    bool impossible;
};

typedef void dead_branch_fn(void *context, const struct dead_branch *branch);

/* Visits them in the order of the text, leaving out those inside another. It reads the programs
 * again, since which histories a program reaches is known only once all of it has been read. */
void branches_find_dead(const struct field *field, dead_branch_fn *visit, void *context);

#endif
