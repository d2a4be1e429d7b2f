/* Finds the jobs that an earlier daemon left in work/jobs/. It changes nothing, but removes the
 * sub-folders there that are empty. */
#ifndef SPOOL_RECOVER_H
#define SPOOL_RECOVER_H

#include "spool/deliver.h"

/* Gives one delivery for each job, oldest first, in an array that the caller frees: at STEP_DRAFT
 * if the job must run again, or at a later step if it was committed. */
MUST_USE bool recover_jobs(struct spool *spool, struct delivery **jobs, size_t *count,
                           struct problem *problem);

#endif
