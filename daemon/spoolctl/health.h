/* `spoolctl status --check`: what is wrong with a spool, and takes somebody to mend it. Failed jobs
 * and a backlog are not among these. */
#ifndef SPOOLCTL_HEALTH_H
#define SPOOLCTL_HEALTH_H

#include "spoolctl/client.h"

/* Returns an array of sentences, which is empty if all is well. `status` is the overview. */
json_t *health_problems(const struct client *client, const json_t *status);

#endif
