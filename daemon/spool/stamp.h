/* What tells one state of a file from another, without reading it. */
#ifndef SPOOL_STAMP_H
#define SPOOL_STAMP_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/stat.h>

/* Zero if the file has not been looked at. */
struct stamp {
    uint64_t inode, size;
    int64_t modified, changed; /* ns */
};

/* Times beyond the year 2262 wrap, which does a stamp no harm. */
static inline int64_t stamp_time(struct timespec time)
{
    return (int64_t)((uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec);
}

/* Whether a file's time was surely set before this one, in ms since 1970. It lags the clock by a
 * tick of the kernel, or by up to two seconds on a file system that keeps no fractions. */
static inline bool stamp_is_before(struct timespec time, uint64_t milliseconds)
{
    int64_t lag = time.tv_nsec == 0 ? 2020 : 20;
    return stamp_time(time) / 1000000 + lag < (int64_t)milliseconds;
}

static inline struct stamp stamp_of(const struct stat *status)
{
    return (struct stamp){status->st_ino, (uint64_t)status->st_size, stamp_time(status->st_mtim),
                          stamp_time(status->st_ctim)};
}

static inline bool stamp_has_same_bytes(const struct stamp *a, const struct stamp *b)
{
    return a->inode == b->inode && a->size == b->size && a->modified == b->modified;
}

#endif
