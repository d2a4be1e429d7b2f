/* The second half of `spoolctl submit --wait`: prints each file's outcome, in the order given. */
#ifndef SPOOLCTL_RESULTS_H
#define SPOOLCTL_RESULTS_H

#include "spool/ticket.h"
#include "spoolctl/client.h"
#include "spoolctl/progress.h"

struct submitted {
    const char *path;
    struct ticket *ticket;
};

/* Returns the exit status. */
int results_print(struct client *client, const char *queue, struct tickets *tickets,
                  const struct submitted *files, size_t count, struct progress *progress);

#endif
