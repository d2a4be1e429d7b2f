/* Allocation for bookkeeping, whose size no user controls.
 *
 * These never return NULL: without memory the process says so and exits with status 2. That is
 * safe at any moment, since the spool survives kill -9, and it leaves one recovery path to test
 * instead of hundreds. Memory for a job's input or result comes from malloc, and a failure there
 * only postpones that job. */
#ifndef BASE_MEMORY_H
#define BASE_MEMORY_H

#include <stddef.h>
#include <stdlib.h>

#define HUGE_PAGE ((size_t)2 << 20)

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define CONTAINER_OF(pointer, type, member) \
    ((type *)(void *)((char *)(pointer)-offsetof(type, member)))

/* Passes on what another library has just allocated. */
__attribute__((returns_nonnull)) void *memory_checked(void *allocated);

__attribute__((returns_nonnull)) void *memory_zeroed(size_t size);
__attribute__((returns_nonnull)) void *memory_resize(void *array, size_t count, size_t item_size);
__attribute__((returns_nonnull)) char *memory_string(const char *text);
__attribute__((returns_nonnull, format(printf, 1, 2))) char *memory_format(const char *format, ...);

#endif
