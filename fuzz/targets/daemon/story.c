#include "story.h"

#include "harness/pace.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

struct story story;

void story_meets(const void *facts, size_t size)
{
    __attribute__((section("__libfuzzer_extra_counters"), aligned(64),
                   used)) static uint8_t met[1 << 14];
    met[pace_hash(facts, size) % sizeof met] = 1;
}

void story_tell(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fprintf(stderr, "%7" PRId64 " ms  ", story.now);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
}
