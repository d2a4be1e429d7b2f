/* Puts the rules in front of the allocator. It is reached by glibc's second names for it, since
 * dlsym() may itself allocate. */
#include "rules.h"

#include <errno.h>
#include <stddef.h>

void *real_malloc(size_t size) __asm__("__libc_malloc");
void *real_calloc(size_t count, size_t size) __asm__("__libc_calloc");
void *real_realloc(void *old, size_t size) __asm__("__libc_realloc");

static bool refused(const char *call)
{
    int error = rules_consult(call, -1, NULL).error;
    if (error)
        errno = error;
    return error != 0;
}

REPLACE(void *, malloc, (size_t size))
{
    return refused("malloc") ? NULL : real_malloc(size);
}

REPLACE(void *, calloc, (size_t count, size_t size))
{
    return refused("calloc") ? NULL : real_calloc(count, size);
}

REPLACE(void *, realloc, (void *old, size_t size))
{
    return refused("realloc") ? NULL : real_realloc(old, size);
}
