/* Decides which calls of the program go wrong, by the rules in the variable FAULTS, one a line:
 *
 *     ACTION CALLS PATH FIRST LAST NUMBER
 *
 * A rule counts the CALLS (names between commas, or "*") on a file that matches the shell pattern
 * PATH, and acts on those from the FIRST to the LAST. Each act is reported on standard error.
 *
 *     kill     SIGKILL, before the call
 *     delay    wait NUMBER ms, before the call
 *     fail     make no call, and report the errno NUMBER
 *     belie    make the call, and report the errno NUMBER all the same
 *     skip     make no call, and report success */
#ifndef FAULTS_RULES_H
#define FAULTS_RULES_H

#include <stdbool.h>

struct fate {
    bool called;
    int error;
};

/* The call is about `entry` in the folder `fd`, or about `fd` itself if `entry` is NULL. With no
 * descriptor, the path is `entry` alone. */
struct fate rules_consult(const char *call, int fd, const char *entry);

/* Declares a function that takes the place of the C library's `name`. */
#define REPLACE(type, name, parameters)                                                    \
    __attribute__((visibility("default"))) type replaced_##name parameters __asm__(#name); \
    type replaced_##name parameters

#endif
