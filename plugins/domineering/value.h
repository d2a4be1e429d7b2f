/* The arithmetic of games, as in Siegel's "Combinatorial Game Theory". Values are canonical. */
#ifndef DOMINEERING_VALUE_H
#define DOMINEERING_VALUE_H

#include "domineering/form.h"

/* A reduced value is the simplest one that differs from the exact value by an infinitesimal. It has
 * the same stops, and in a sum it is far smaller. */
enum accuracy { VALUE_EXACT, VALUE_REDUCED };

/* Alice wins G moving second if 0 <= G, and moving first unless G <= 0. */
bool value_at_most(struct values *values, struct value a, struct value b);

struct value value_negative(struct values *values, struct value value);
struct value value_reduced(struct values *values, struct value value);

/* For a reduced sum, give reduced terms. */
struct value value_sum(struct values *values, struct value a, struct value b,
                       enum accuracy accuracy);

/* Takes the draft off the stack and gives its value. */
struct value draft_value(struct values *values, struct draft draft, enum accuracy accuracy);

#endif
