#include "story.h"

#include <inttypes.h>
#include <stdio.h>

struct story story;

void story_tell_as(const char *speaker, const char *format, va_list arguments)
{
    if (!story.telling)
        return;
    fprintf(stderr, "%7" PRId64 " ms  %s", story.now, speaker);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
}

void story_tell(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    story_tell_as("", format, arguments);
    va_end(arguments);
}
