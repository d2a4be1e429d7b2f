/* Chooses between the builds of a fast path.
 *
 * A file that is written with vector.h is compiled for vectors of 16 bytes: SSE2, NEON, or whatever
 * the compiler makes of them elsewhere. On x86-64 it is compiled again for the 32 bytes of AVX2. */
#ifndef VECTOR_PATH_H
#define VECTOR_PATH_H

/* The result is the same on each; tests and fuzzers compare them. */
enum path {
    PATH_FAST,   /* With the widest vectors that the processor has. */
    PATH_NARROW, /* With those of 16 bytes. */
    PATH_PLAIN
};

/* The name under which this build of a file defines a function. */
#ifdef VECTOR_WIDE
#define VECTOR_NAME(function) function##_wide
#else
#define VECTOR_NAME(function) function##_narrow
#endif

/* The build of a function for a path other than PATH_PLAIN. */
#ifdef __x86_64__
#include <sys/platform/x86.h>
#define VECTOR_CHOOSE(path, function) \
    ((path) == PATH_FAST && CPU_FEATURE_ACTIVE(AVX2) ? function##_wide : function##_narrow)
#else
#define VECTOR_CHOOSE(path, function) ((void)(path), function##_narrow)
#endif

#endif
