/* Makes one allocation fail, for the unit tests and the fuzz harnesses alike.
 *
 * The library `failing_allocator` has the linker send every malloc(), calloc() and realloc() of a
 * program here. Those of shared libraries are left alone. */
#ifndef SUPPORT_FAILING_ALLOCATOR_H
#define SUPPORT_FAILING_ALLOCATOR_H

#include <spoold/plugin.h>

/* From now on the allocations are counted, from 1, and the nth fails. */
void allocator_arm(size_t nth);

/* Stops counting. Returns whether the count got far enough for one to fail. */
bool allocator_disarm(void);

/* A process() that calls `process` with its nth allocation failing, and none of the host's before
 * or after. allocator_disarm() then says whether one did. */
typedef enum spoold_status process_fn(const struct spoold_input *input,
                                      struct spoold_output *output);
process_fn *allocator_wrap(process_fn *process, size_t nth);

#endif
