#include "base/memory.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

void *memory_checked(void *allocated)
{
    if (!allocated) {
        fprintf(stderr, "%s: error: out of memory\n", program_invocation_short_name);
        _exit(2);
    }
    return allocated;
}

void *memory_zeroed(size_t size)
{
    return memory_checked(calloc(1, size ? size : 1));
}

void *memory_resize(void *array, size_t count, size_t item_size)
{
    return memory_checked(reallocarray(array, count ? count : 1, item_size));
}

char *memory_string(const char *text)
{
    return memory_checked(strdup(text));
}

char *memory_format(const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int size = vasprintf(&text, format, arguments);
    va_end(arguments);
    return memory_checked(size < 0 ? NULL : text);
}
