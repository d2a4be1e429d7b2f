/* What domineering claims of a position, as its JSON says it, and every format written from that a
 * second time. Which move wins and in what order a value's options stand is the solver's choice, so
 * a reference cannot write the result alone: it checks the claims, and these check the bytes. */
#ifndef TARGETS_DOMINEERING_FACTS_H
#define TARGETS_DOMINEERING_FACTS_H

#include "domineering/tree.h"
#include "solver/solver.h"

struct facts {
    bool wins[2]; /* Alice, and Bob, when moving first. */
    struct move_claimed {
        int board, row, column; /* From 0. */
    } moves[2];
    struct tree *value, *temperature; /* NULL unless they were asked for. */
};

/* Of one case of a result in JSON. */
struct facts facts_read(const struct result *result, size_t index);
void facts_free(struct facts *facts);

/* Promises that a value is canonical, and that the temperature is the value's. */
void facts_check_value(const struct facts *facts);

/* The result that says these things. The caller frees it. */
char *facts_write(const struct facts *cases, size_t count, enum format format);

#endif
