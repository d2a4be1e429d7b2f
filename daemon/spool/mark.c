#include "spool/mark.h"

#include "base/memory.h"

#include <fcntl.h>
#include <stdint.h>
#include <time.h>

#define AHEAD 86400 /* s */

/* Never 0, which is what a file system with coarse times gives for every file. */
static long nanoseconds_for(const struct stat *status)
{
    const uint64_t parts[] = {status->st_ino, (uint64_t)status->st_size,
                              (uint64_t)status->st_mtim.tv_sec, (uint64_t)status->st_mtim.tv_nsec};
    uint64_t hash = 0;
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        hash = (hash ^ parts[i]) * UINT64_C(0x9e3779b97f4a7c15);
    return (long)(1 + hash % 999999) * 1000;
}

void mark_set(int folder, const char *name, const struct stat *status)
{
    const struct timespec times[] = {{time(NULL) + AHEAD, nanoseconds_for(status)},
                                     {.tv_nsec = UTIME_OMIT}};
    utimensat(folder, name, times, AT_SYMLINK_NOFOLLOW);
}

bool mark_is_set(const struct stat *status)
{
    /* The first test keeps an ordinary file from matching by chance. */
    return difftime(status->st_atim.tv_sec, status->st_ctim.tv_sec) > AHEAD / 2.0 &&
           status->st_atim.tv_nsec == nanoseconds_for(status);
}
