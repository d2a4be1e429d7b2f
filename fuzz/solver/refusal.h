/* What holds for every bundled solver when a file is not as it should be. */
#ifndef SOLVER_REFUSAL_H
#define SOLVER_REFUSAL_H

#include "harness/job.h"
#include "solver/recognition.h"

/* Promises that what an error says it found is what the file has at the error's place. */
void refusal_check_found(const struct buffer *file, const char *message, size_t offset,
                         bool strict);

/* Promises that a short file in ASCII is treated alike when an editor has saved it as UTF-16, in
 * the form that `variant` chooses: the probe and complete() say the same, and the error names the
 * cause. Nor does an invisible character change the probe's score. A longer file is held, as
 * UTF-16, to the solver's recogniser. */
void refusal_check_encodings(const struct job *job, const struct recogniser *recogniser,
                             const struct buffer *file, size_t variant);

#endif
