/* The second half of `spoolctl submit --wait`: prints each file's outcome, in the order given. */
#ifndef SPOOLCTL_RESULTS_H
#define SPOOLCTL_RESULTS_H

#include "spool/submission.h"
#include "spoolctl/client.h"
#include "spoolctl/progress.h"

struct submitted {
    const char *path;
    struct submission *submission;
};

/* Returns the exit status. */
int results_print(struct client *client, const char *queue, struct submissions *submissions,
                  const struct submitted *files, size_t count, struct progress *progress);

#endif
