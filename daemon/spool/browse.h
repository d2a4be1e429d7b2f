/* Reads a spool for a client, which changes nothing there and trusts nothing there. */
#ifndef SPOOL_BROWSE_H
#define SPOOL_BROWSE_H

#include "base/buffer.h"
#include "spool/names.h"
#include "spool/spool.h"

struct browse_entry {
    enum area area;
    const char *folder; /* As for spool_folder(). */
    int folder_fd;
    const char *name;
    bool is_folder;
    enum entry_kind kind;
    struct label label; /* Unless it is foreign. */
};

typedef void browse_visit(void *context, const struct browse_entry *entry);

/* Shows each entry of one folder to `visit`. A folder that is missing, or is a link, has none; nor
 * has a producer's that is private. Returns 0 or a negative errno. */
MUST_USE int browse_folder(const struct spool *spool, enum area area, const char *path,
                           browse_visit *visit, void *context);

/* The same for a folder that is being shown to a visitor. */
MUST_USE int browse_below(const struct browse_entry *folder, browse_visit *visit, void *context);

/* The same for a queue's folder and all its sub-folders; or, if `queue` is NULL, every queue's. */
MUST_USE int browse_tree(const struct spool *spool, enum area area, const char *queue,
                         browse_visit *visit, void *context);

/* Fills an empty set with the ids of the unfinished jobs in one folder of work/jobs/. */
MUST_USE int browse_job_ids(const struct spool *spool, const char *path, struct buffer *ids);

/* Whether the disk has no block or no inode left for an ordinary user. */
bool browse_disk_full(const struct spool *spool);

/* These open a regular file for reading, and return its descriptor or a negative errno: -ENOENT
 * also for a link, a FIFO or anything else. `folder` may be a negative errno. */
MUST_USE int browse_open(int folder, const char *name);

/* The outcome of this very job, whether it still has the name that it was published under in the
 * job's folder, or has been set aside. */
MUST_USE int browse_open_outcome(const struct spool *spool, const struct label *label,
                                 const char *name);

/* The id that an outcome carries, or 0 if there is no such file. */
uint64_t browse_outcome_id(int out, const char *name);

/* When a job in done/ or failed/ was claimed, in seconds since 1970. */
int64_t browse_job_time(const struct spool *spool, enum area area, const struct label *label);

#endif
