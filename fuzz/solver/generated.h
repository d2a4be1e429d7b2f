/* Lets the fuzzer's bytes drive a solver's own generator, the one behind `spoolctl generate`. */
#ifndef SOLVER_GENERATED_H
#define SOLVER_GENERATED_H

#include "harness/job.h"
#include "scanner/chooser.h"
#include "scanner/printer.h"

/* Chooses by the bytes of the job's file, and uses them up. */
struct chooser generated_chooser(struct job *job);

/* Starts a file, which borrows the job's output. */
void generated_open(struct printer *printer, const struct job *job);

/* Ends it, promises that the solver takes it, and holds that to its oracle. Then does the
 * same to a copy with one mistake, which may be no job. */
void generated_check(struct printer *printer, struct job *job);

#endif
