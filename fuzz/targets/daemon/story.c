#include "story.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

struct story story;

void story_tell(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fprintf(stderr, "%7" PRId64 " ms  ", story.now);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
}
