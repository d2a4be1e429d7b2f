/* Lets the fuzzer's bytes drive a solver's own generator, the one behind `spoolctl generate`. */
#ifndef SOLVER_GENERATED_H
#define SOLVER_GENERATED_H

#include "base/memory.h"
#include "harness/job.h"
#include "scanner/chooser.h"
#include "scanner/printer.h"
#include "support/random.h"

#define GENERATED_PICK(random, array) (array)[random_below(random, COUNT_OF(array))]

/* Chooses by the bytes of the job's file, and uses them up. */
struct chooser generated_chooser(struct job *job);

/* Starts a file, which borrows the job's output. */
void generated_open(struct printer *printer, const struct job *job);

/* Appends a valid file with what people write and the generator does not. The copy need not be
 * valid. It may set the job's options. */
typedef void generated_variant(struct buffer *to, const struct buffer *file, const struct job *job,
                               struct random *random);

/* Ends it, promises that the solver takes it, and holds that to its oracle. Then does the same to
 * a copy that may be no job: a variant, or one with a mistake, or both. */
void generated_check(struct printer *printer, struct job *job, generated_variant *vary);

/* A blank, a mark, or a character at the edge of one of Unicode's ranges. */
const char *generated_stray(struct random *random);

#endif
