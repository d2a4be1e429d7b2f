/* The folders where a worker's jobs may write, one job at a time.
 *
 *     $TMPDIR/spoold-scratch.XXXXXX/   mode 700, out of the job's reach; locked by its worker
 *         home/                        the job's working folder, HOME and TMPDIR
 *         files/                       only for a program: its {in} and {out}
 *
 * The folders stay, and are emptied between jobs: that is cheaper than making them, and one
 * Landlock ruleset serves every job. What is in them is hostile, so no link is followed. */
#ifndef WORKER_SCRATCH_H
#define WORKER_SCRATCH_H

#include "base/problem.h"

#include <linux/limits.h>
#include <stddef.h>
#include <stdint.h>

#define SCRATCH_PREFIX "spoold-scratch."
#define SCRATCH_MAX_FILES 100000
#define SCRATCH_MAX_DEPTH 100

enum scratch_folder { SCRATCH_HOME, SCRATCH_FILES, SCRATCH_FOLDERS };

struct scratch {
    int root;     /* A negative errno if it could not be made. */
    size_t count; /* Of the folders that have been made. */
    int folders[SCRATCH_FOLDERS];
    char path[PATH_MAX], *paths[SCRATCH_FOLDERS];
};

/* Also removes what killed workers have left in `parent`. */
void scratch_open(struct scratch *scratch, const char *parent, bool with_files);
void scratch_close(struct scratch *scratch);

/* Once no process of the job is left. Returns whether the folders are as new. */
MUST_USE bool scratch_clear(const struct scratch *scratch);

/* Whether a real path is one of the job's folders, or lies below one. */
bool scratch_contains(const struct scratch *scratch, const char *path);

struct scratch_usage {
    uint64_t files; /* Just above SCRATCH_MAX_FILES if there are more, or if they lie too deep. */
    uint64_t size;  /* In bytes of disk. */
};

struct scratch_usage scratch_measure(const struct scratch *scratch);

/* Whether its disk has no room to speak of. */
bool scratch_disk_full(const struct scratch *scratch);

#endif
