/* The option `format`, which every bundled solver has. */
#ifndef SCANNER_FORMAT_H
#define SCANNER_FORMAT_H

#include <spoold/plugin.h>

/* In the order of the option's choices. A solver's own formats count on from FORMAT_OWN. */
enum format { FORMAT_JUDGE, FORMAT_EXPLAIN, FORMAT_JSON, FORMAT_OWN };

/* The row for a table of options. `more` is "" or the solver's own formats, such as "|hdu". */
#define FORMAT_OPTION(more)                                                           \
    {                                                                                 \
        .name = "format", .help = "How the result is written", .type = SPOOLD_CHOICE, \
        .default_value = "judge", .choices = "judge|explain|json" more                \
    }

/* A list in `explain` stops after this many entries, and gives its total. */
#define EXPLAIN_LIST_MAX 1000

#endif
