/* Prints the story. The daemon's log is part of it, so this takes the place of base/log.c. */
#include "story.h"

#include "base/log.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

struct story story;

__attribute__((format(printf, 2, 0))) static void tell(const char *speaker, const char *format,
                                                       va_list arguments)
{
    fprintf(stderr, "%7" PRId64 " ms  %s", story.now, speaker);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
}

#define DEFINE_TELLER(name, speaker, heard)   \
    void name(const char *format, ...)        \
    {                                         \
        va_list arguments;                    \
        va_start(arguments, format);          \
        if (story.telling && (heard))         \
            tell(speaker, format, arguments); \
        va_end(arguments);                    \
    }

DEFINE_TELLER(story_tell, "", true)
DEFINE_TELLER(log_error, "    log: error: ", !story.muted)
DEFINE_TELLER(log_warning, "    log: warning: ", !story.muted)
DEFINE_TELLER(log_notice, "    log: ", !story.muted)
DEFINE_TELLER(log_info, "    log: ", !story.muted)
