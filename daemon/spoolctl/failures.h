/* The inputs in failed/, and the names by which a user may mean one. */
#ifndef SPOOLCTL_FAILURES_H
#define SPOOLCTL_FAILURES_H

#include "base/table.h"
#include "spool/names.h"
#include "spool/spool.h"

struct failure {
    struct label label;
    bool chosen;
    struct table_node entry; /* In use for the latest of each name. */
    struct failure *earlier; /* Of the same name, in any queue. */
};

/* Zero it first. */
struct failures {
    struct failure *items; /* Oldest first. */
    size_t count, capacity;
    struct table by_name;
};

/* Returns 0 or a negative errno. */
MUST_USE int failures_read(struct failures *failures, const struct spool *spool);
void failures_free(struct failures *failures);

/* `word` is [QUEUE/]NAME for the latest failure of that name, or [QUEUE/]ID.NAME, or the path of
 * such a file in failed/. It may be escaped, as `status` shows it. */
MUST_USE struct failure *failures_find(const struct failures *failures, const char *word,
                                       struct problem *problem);

#endif
