#include "spool/mark.h"

#include "base/memory.h"

#include <fcntl.h>
#include <stdint.h>
#include <time.h>

#define AHEAD 86400 /* s */
#define CYCLE 32768 /* s */

static uint64_t hash_of(const struct stat *status)
{
    const uint64_t parts[] = {status->st_ino, (uint64_t)status->st_size,
                              (uint64_t)status->st_mtim.tv_sec, (uint64_t)status->st_mtim.tv_nsec};
    uint64_t hash = 0;
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        hash = (hash ^ parts[i]) * UINT64_C(0x9e3779b97f4a7c15);
    return hash;
}

/* Never 0, which is what a file system with coarse times gives for every file. */
static long nanoseconds_for(const struct stat *status)
{
    return (long)(1 + hash_of(status) % 999999) * 1000;
}

/* The top of the hash is the well mixed part. */
static time_t seconds_for(const struct stat *status)
{
    return (time_t)((hash_of(status) >> 32) % CYCLE);
}

void mark_set(int folder, const char *name, const struct stat *status)
{
    time_t cycle = ((time(NULL) + AHEAD) / CYCLE + 1) * CYCLE;
    const struct timespec times[] = {{cycle + seconds_for(status), nanoseconds_for(status)},
                                     status->st_mtim}; /* Some FUSE mounts set both or neither. */
    utimensat(folder, name, times, AT_SYMLINK_NOFOLLOW);
}

bool mark_is_set(const struct stat *status)
{
    /* This keeps an ordinary file from matching by chance. */
    if (difftime(status->st_atim.tv_sec, status->st_ctim.tv_sec) <= AHEAD / 2.0)
        return false;
    return status->st_atim.tv_nsec != 0 ? status->st_atim.tv_nsec == nanoseconds_for(status)
                                        : status->st_atim.tv_sec % CYCLE == seconds_for(status);
}
