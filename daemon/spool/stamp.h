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
