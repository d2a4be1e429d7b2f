#include "solver/work.h"

#include "harness/promise.h"

#include <inttypes.h>
#include <string.h>

/* With the extras, these leave about three times what campaigns have seen. */
enum { FIXED = 60000, PER_BYTE = 40 };

static uint64_t done;

uint64_t work_done(void)
{
    return done;
}

void work_check(uint64_t work, size_t bytes, uint64_t extra)
{
    uint64_t allowed = FIXED + (uint64_t)PER_BYTE * bytes + extra;
    PROMISE(work <= allowed, "too much work: %" PRIu64 " units for %zu bytes, not at most %" PRIu64,
            work, bytes, allowed);
}

#ifdef WORK_COUNTED

/* For -fsanitize-coverage=trace-loads. */
#define LOAD(size)                                                                        \
    void __sanitizer_cov_load##size(const void *address);                                 \
    __attribute__((no_sanitize("address", "undefined"))) void __sanitizer_cov_load##size( \
        const void *address)                                                              \
    {                                                                                     \
        (void)address;                                                                    \
        done++;                                                                           \
    }
LOAD(1)
LOAD(2)
LOAD(4)
LOAD(8)
LOAD(16)

/* For the linker's --wrap. `bytes` may speak of the `result`. */
#define WRAP(type, name, parameters, arguments, bytes) \
    type __real_##name parameters;                     \
    type __wrap_##name parameters;                     \
    type __wrap_##name parameters                      \
    {                                                  \
        type result = __real_##name arguments;         \
        done += (size_t)(bytes) / 16;                  \
        return result;                                 \
    }
WRAP(size_t, strlen, (const char *text), (text), result)
WRAP(char *, memchr, (const char *data, int byte, size_t size), (data, byte, size),
     result ? (size_t)(result - data) : size)
WRAP(char *, memrchr, (const char *data, int byte, size_t size), (data, byte, size),
     result ? (size_t)(data + size - result) : size)
WRAP(void *, __asan_memcpy, (void *to, const void *from, size_t size), (to, from, size), size)
WRAP(void *, __asan_memmove, (void *to, const void *from, size_t size), (to, from, size), size)
WRAP(void *, __asan_memset, (void *to, int byte, size_t size), (to, byte, size), size)

#endif
