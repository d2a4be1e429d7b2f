/* The inputs in failed/, and the names by which a user may mean one. */
#ifndef SPOOLCTL_FAILURES_H
#define SPOOLCTL_FAILURES_H

#include "base/table.h"
#include "spool/names.h"
#include "spool/spool.h"

/* Where a later job of the same name and queue is. */
enum successor {
    SUCCESSOR_NONE,
    SUCCESSOR_WAITING,
    SUCCESSOR_RUNNING,
    SUCCESSOR_DONE,
    SUCCESSOR_FAILED
};

struct failure {
    struct label label;
    bool chosen;
    enum successor successor;
    struct table_node entry;    /* In use for the latest of each name. */
    struct table_node in_queue; /* The same within its queue, in the search for successors. */
    struct failure *earlier;    /* Of the same name, in any queue. */
};

/* Zero it first. */
struct failures {
    struct failure *items; /* Oldest first. */
    size_t count, capacity;
    struct table by_name;
};

/* `queue` is NULL for all. Returns 0 or a negative errno. */
MUST_USE int failures_read(struct failures *failures, const struct spool *spool, const char *queue);

/* Sets each one's `successor`. This reads done/ of the queues that have a failure. */
MUST_USE bool failures_find_successors(struct failures *failures, const struct spool *spool,
                                       struct problem *problem);

void failures_free(struct failures *failures);

/* `word` is [QUEUE/]NAME for the latest failure of that name, or [QUEUE/]ID.NAME, or the path of
 * such a file in failed/. It may be escaped, as `status` shows it. */
MUST_USE struct failure *failures_find(const struct failures *failures, const char *word,
                                       struct problem *problem);

#endif
