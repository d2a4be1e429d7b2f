/* The option `match`: one match, round by round. */
#ifndef STRATEGY_ROUNDS_H
#define STRATEGY_ROUNDS_H

#include "field.h"

/* `pair` is "A,B", each a name or a number. Writes the match in `format`, or reports why not. */
enum spoold_status rounds_show(const struct field *field, const struct rules *rules,
                               const char *pair, int64_t format);

#endif
