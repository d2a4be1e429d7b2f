/* Job ids. An id is the microsecond since 1970 of its claim, or one more than the id before it if
 * that is larger. So ids grow whatever the clock does.
 *
 * The next start learns the ids of unfinished jobs from work/jobs/, and the largest of the others
 * from the name of the empty file work/last-id.ID. That file is renamed before a job is committed.
 * On a file system that we know, whatever makes the commit durable makes that rename so too. */
#ifndef SPOOL_IDS_H
#define SPOOL_IDS_H

#include "base/buffer.h"
#include "spool/spool.h"

#include <sys/stat.h>

/* At the start. A spool with no record has its done/ and failed/ read, once. Returns 0, or the
 * negative errno with which work/ could not be read. */
MUST_USE int ids_load(struct spool *spool);

/* Each is larger than all before it, and than any given to ids_note(). For any thread. */
uint64_t ids_next(struct spool *spool);
void ids_note(struct spool *spool, uint64_t id);

/* Call it before the job leaves work/jobs/. One rename serves every job claimed so far. Returns 0
 * or a negative errno. */
MUST_USE int ids_record(struct spool *spool, uint64_t id);

/* An outcome carries its job's id as its time of modification. */
static inline uint64_t ids_of_outcome(const struct stat *status)
{
    return (uint64_t)status->st_mtim.tv_sec * 1000000 + (uint64_t)status->st_mtim.tv_nsec / 1000;
}

/* For futimens(). It gives both times, since some FUSE mounts set both or neither. */
static inline void ids_to_times(uint64_t id, struct timespec times[2])
{
    times[0] = times[1] = (struct timespec){(time_t)(id / 1000000), (long)(id % 1000000 * 1000)};
}

/* For qsort() and bsearch(), of any uint64_t. */
static inline int ids_compare(const void *first, const void *second)
{
    uint64_t a = *(const uint64_t *)first, b = *(const uint64_t *)second;
    return (a > b) - (a < b);
}

/* A set of ids is a buffer of them, sorted. */
void ids_sort(struct buffer *ids);
bool ids_contain(const struct buffer *ids, uint64_t id);

#endif
