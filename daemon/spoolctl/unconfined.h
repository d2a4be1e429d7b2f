/* For `solve --no-sandbox`: calls plugins in this very process, with no limit on time or memory, so
 * that a debugger, valgrind or a sanitizer sees them. */
#ifndef SPOOLCTL_UNCONFINED_H
#define SPOOLCTL_UNCONFINED_H

#include "pool/task.h"

MUST_USE bool unconfined_read_manifest(struct solver *solver, struct problem *problem);

/* Gives a probe or a job its outcome. */
void unconfined_run(struct task *task);

#endif
