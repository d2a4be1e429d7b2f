/* Why something failed, in words for the user.
 *
 * The error convention: a function that can fail in several ways returns false or NULL and fills
 * in a problem. One that only wraps system calls returns a negative errno, as libuv does.
 * The text is raw. Whoever shows it escapes it. */
#ifndef BASE_PROBLEM_H
#define BASE_PROBLEM_H

#include <stdbool.h>

#define MUST_USE __attribute__((warn_unused_result))

struct problem {
    char text[1024];
};

/* Sets the text. Returns false, for `return problem_set(...)`. */
__attribute__((format(printf, 2, 3))) bool problem_set(struct problem *problem, const char *format,
                                                       ...);

/* Puts context and ": " before the text. Returns false. */
__attribute__((format(printf, 2, 3))) bool problem_prefix(struct problem *problem,
                                                          const char *format, ...);

#endif
