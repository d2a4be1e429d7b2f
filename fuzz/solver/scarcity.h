/* Runs a job in which one of the solver's allocations fails. */
#ifndef SOLVER_SCARCITY_H
#define SOLVER_SCARCITY_H

#include "harness/job.h"

/* `nth` counts from 1. Says in `refused` whether the solver got that far. */
enum verdict scarcity_run(const struct job *job, const struct buffer *file, size_t nth,
                          bool *refused);

#endif
