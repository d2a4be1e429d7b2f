/* The reader's fast path, for a condition in ASCII with no comment in it and each word in one
 * piece. It reports no error; what it does not take, it leaves to the plain path. */
#ifndef STRATEGY_FAST_H
#define STRATEGY_FAST_H

#include <stdint.h>

/* Reads a condition from `at`. Returns where the THEN after it starts, or NULL. */
const char *strategy_read_fast(const char *at, const char *end, uint32_t *holds);

#endif
