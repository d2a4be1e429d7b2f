/* The second half of `spoolctl submit --wait`: waits for each file's outcome, and says why one is
 * late. It prints the outcomes in the order given, or with --output writes them as they come. */
#ifndef SPOOLCTL_RESULTS_H
#define SPOOLCTL_RESULTS_H

#include "spool/submission.h"
#include "spoolctl/client.h"
#include "spoolctl/outputs.h"

#define RESULTS_EXPLAIN_AFTER 2000000 /* µs of waiting for one file. */

struct submitted {
    const char *path;
    struct submission *submission; /* NULL once it has been dealt with. */
};

struct results {
    struct client *client;
    const char *queue;
    struct progress *progress;
    struct outputs *outputs; /* Or NULL. */
    uint64_t deadline;       /* By uv_hrtime(); or UINT64_MAX. */

    struct submissions *submissions;
    struct submitted *files;
    size_t count;
};

bool results_are_overdue(const struct results *results);

/* Returns the exit status. */
int results_wait(struct results *results);

#endif
