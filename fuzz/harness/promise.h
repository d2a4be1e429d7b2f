/* What every harness is: one function that takes any bytes, and ends the process if the code under
 * test breaks a promise. The same function serves libFuzzer, AFL++ and the replay in the tests. */
#ifndef HARNESS_PROMISE_H
#define HARNESS_PROMISE_H

#include <stddef.h>
#include <stdint.h>

/* Each harness defines it, and returns 0. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#define PROMISE(condition, ...) ((condition) ? (void)0 : promise_broken(__VA_ARGS__))

__attribute__((noreturn, format(printf, 1, 2))) void promise_broken(const char *format, ...);

#endif
