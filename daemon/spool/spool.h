/* A spool on disk. This module alone knows its paths and the order of its renames and syncs;
 * docs/guarantees.md gives the argument. Every call may block, and may run on any thread.
 *
 * Nothing here follows a link below the spool's root: each folder is opened one step at a time,
 * and each file relative to its folder. */
#ifndef SPOOL_SPOOL_H
#define SPOOL_SPOOL_H

#include "base/problem.h"
#include "spool/names.h"
#include "spool/sync.h"

#include <stdint.h>
#include <sys/types.h>

/* All but AREA_WORK have a folder for each queue, and themselves serve the queue "". */
enum area { AREA_IN, AREA_OUT, AREA_DONE, AREA_FAILED, AREA_JOBS, AREA_WORK };

#define AREA_COUNT (AREA_WORK + 1)

struct spool;

/* For the daemon: makes the spool if need be, and locks it. One of an unknown format is refused
 * untouched. */
MUST_USE struct spool *spool_open(const char *path, struct problem *problem);

/* For a client: changes nothing. */
MUST_USE struct spool *spool_attach(const char *path, struct problem *problem);

/* The same, but it also takes a folder on which no daemon has run yet. */
MUST_USE struct spool *spool_preview(const char *path, struct problem *problem);

void spool_close(struct spool *spool);

/* For the daemon: whether its lock, or the whole spool, is known to be no longer at its path. */
bool spool_lock_is_lost(const struct spool *spool);

/* For a client: whether a daemon holds the spool. *pid is 0 if it runs in another namespace. */
bool spool_has_daemon(const struct spool *spool, pid_t *pid);

/* Whom the daemon runs as. A client can only tell by the owners of the folders. */
void spool_user(const struct spool *spool, uid_t *user, gid_t *group);

/* The path from the root, such as "in". */
const char *spool_area_name(enum area area);

/* The path from the root of one of a job's files. */
struct path spool_job_path(enum area area, const struct label *job, struct file_name entry);

/* `path` is a queue's name, or that of a sub-folder as names_folder() gives it. These return a
 * descriptor or a negative errno. The second makes what is missing; a power cut cannot take that
 * away once a rename into it has been synced. */
MUST_USE int spool_folder(const struct spool *spool, enum area area, const char *path);
MUST_USE int spool_make_folder(struct spool *spool, enum area area, const char *path);

/* spool_folder(), for the one that has this job's files. */
MUST_USE int spool_job_folder(const struct spool *spool, enum area area, const struct label *job);

/* Makes the queue's folder in every area. Returns 0, or the first negative errno and its area. */
MUST_USE int spool_make_queue(struct spool *spool, const char *queue, enum area *failed);

/* A folder is synced when it is made, but that may have failed or been cut short. On a file system
 * that we know, any later sync makes up for it; on others, this does. Returns 0 or a negative
 * errno. */
MUST_USE int spool_sync_folders(struct spool *spool);

/* False only if the disk is known to lack the room. */
bool spool_has_room(const struct spool *spool, uint64_t size);

/* What the file system can do. */
bool spool_type_has_leases(long type); /* By the f_type of statfs. */
bool spool_has_leases(const struct spool *spool);
enum sync_method spool_sync_method(const struct spool *spool);

#endif
