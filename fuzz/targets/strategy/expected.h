/* Every format of strategy, written a second time from the reference's facts. */
#ifndef TARGETS_STRATEGY_EXPECTED_H
#define TARGETS_STRATEGY_EXPECTED_H

#include "strategy/reference.h"
#include "targets/strategy/source.h"

struct tournament {
    const struct source *source;
    const struct reference_field *field;
    struct reference_rules rules;
};

/* Both return a text to free. The first is for at most 1,000 groups of programs that are alike. */
char *expected_report(const struct tournament *tournament, const char *format);

/* The error, if `pair` does not pick two programs, or the format has no way to show a match. */
char *expected_match(const struct tournament *tournament, const char *format, const char *pair,
                     bool *is_shown);

#endif
