/* Every decision that the daemon makes about its jobs. The core calls neither the system nor libuv,
 * and has no clock: events come in, and core_run() acts on them, by handing batches of work to the
 * disk and tasks to the executors. The daemon's loop and the simulation both drive it so.
 *
 * job.c has a job's whole life, policy.c who goes next, queue.c a queue's own business, and scan.c
 * how its files are found. Times are in ms, on any clock that does not step. */
#ifndef CORE_CORE_H
#define CORE_CORE_H

#include "catalog/queues.h"
#include "pool/executor.h"
#include "spool/batch.h"

#define CORE_NEVER INT64_MAX

struct core;

enum file_event { FILE_CREATED, FILE_RENAMED, FILE_WRITTEN, FILE_CLOSED, FILE_TOUCHED };

/* The owner runs the batch on any thread, and then gives it to core_batch_done(). */
typedef void core_submit(void *owner, struct batch *batch);

struct core *core_new(struct executor *local, core_submit *submit, void *owner, int64_t now);

/* Once no batch is out, and the executors have stopped. */
void core_free(struct core *core);

/* Starts it, or gives it new settings. Jobs that are with a solver keep the old ones. */
void core_configure(struct core *core, const struct settings *settings, struct queues *queues);

/* A second executor for what the local one leaves waiting; or NULL, once that one has returned all
 * its tasks. */
void core_set_remote(struct core *core, struct executor *remote);

/* Takes up what recover_jobs() found. Call it before the first core_run(). */
void core_recover(struct core *core, const struct delivery *jobs, size_t count);

/* Events. They are only hints: all that they tell, a scan finds too. `folder` is the path of the
 * scan that watched it. */
void core_file_event(struct core *core, const char *folder, const char *name,
                     enum file_event event);
void core_folder_event(struct core *core, const char *folder, const char *name,
                       enum file_event event);
void core_request_event(struct core *core); /* In work/control/. */
void core_events_lost(struct core *core);

void core_batch_done(struct batch *batch);

/* Call it after anything has happened, here or in an executor. Returns the time by which it must be
 * called again. */
int64_t core_run(struct core *core, int64_t now);

/* From now on it only publishes the outcomes that it has. Other jobs run at the next start. */
void core_stop(struct core *core);

enum core_progress {
    CORE_WORKING,
    CORE_MAKING_SURE, /* It has asked for a last scan and a last try of each job: run it again. */
    CORE_FINISHED,    /* Nothing is left but what is blocked. */
};

/* For a daemon that is to exit when its work is done. Ask after each core_run(). */
enum core_progress core_finish(struct core *core);

struct core_stats {
    size_t waiting, claimed; /* Files in in/, and jobs that have left it. */
    size_t blocked; /* Those of either kind, and folders, that more than time is holding up. */
    uint64_t solved, failed;
};

struct core_stats core_stats(const struct core *core);

/* Grows whenever a snapshot may have become out of date. */
uint64_t core_changes(const struct core *core);

#endif
