/* Counts the solvers' work, so that a slow path is a finding on any machine, however busy.
 *
 * A unit is one load from memory by a solver's code, or 16 bytes that it has libc search, copy or
 * fill. Only the libFuzzer build counts, which also runs whatever AFL++ finds. */
#ifndef SOLVER_WORK_H
#define SOLVER_WORK_H

#include <stddef.h>
#include <stdint.h>

/* So far in this process. */
uint64_t work_done(void);

/* Promises that `work` is linear in the `bytes` read and written, but for `extra` units. */
void work_check(uint64_t work, size_t bytes, uint64_t extra);

#endif
