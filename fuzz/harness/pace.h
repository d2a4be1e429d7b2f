/* Keeps a fuzzer fast without hiding large jobs from it. */
#ifndef HARNESS_PACE_H
#define HARNESS_PACE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

uint64_t pace_hash(const void *data, size_t size);

/* Whether to run a job that costs about `cost` times as much as an ordinary one.
 *
 * While an engine searches (SPOOLD_FUZZ_HURRY is set), one in `cost` of them is, chosen by a hash
 * of its bytes so that an input always behaves the same. In a replay, all are. */
bool pace_allows(size_t cost, const void *data, size_t size);

#endif
