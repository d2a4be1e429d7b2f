/* The core's data: a job, a queue, and the core that has the queues. Only the core's own files use
 * it, and the simulation, to audit it. */
#ifndef CORE_STATE_H
#define CORE_STATE_H

#include "base/heap.h"
#include "core/core.h"
#include "core/snapshot.h"

/* job.c has the picture. */
enum job_state {
    JOB_NEW,        /* To be checked. */
    JOB_CHECKING,   /* With the disk. */
    JOB_SETTLING,   /* Until it has been unchanged for `settle`, or for `resume_wait`. */
    JOB_BEHIND,     /* An earlier job of its name is not finished. */
    JOB_SETTLED,    /* To be inspected. */
    JOB_INSPECTING, /* With the disk, and then with the probes and `complete`. */
    JOB_UNHASHED,   /* Its marker holds a digest, and its own is not finished. */
    JOB_HASHING,    /* With the disk, for one slice. */
    JOB_READY,      /* To be claimed. */
    JOB_CLAIMING,   /* With the disk. */
    JOB_CLAIMED,    /* Its input is read, and it waits for a worker. */
    JOB_RUNNING,    /* With an executor. */
    JOB_SOLVED,     /* It has an outcome, good or bad. */
    JOB_COMMITTING, /* With the disk. */
    JOB_BLOCKED,    /* In in/, until its next try. */
    JOB_POSTPONED,  /* In work/jobs/, until its next try. */
};
#define JOB_STATE_COUNT (JOB_POSTPONED + 1)

#define JOB_TASK_KINDS (TASK_COMPLETE + 1) /* Those that a job may need. */

/* Tasks that an executor took together, and that are not all back. */
struct run {
    struct list link;
    struct queue *queue;
    struct executor *executor;
    enum task_kind kind;
    size_t pending;
    int64_t started;
};

/* A task of a job. */
struct call {
    struct task task;
    struct job *job;
    struct queue *queue; /* Whose solver it asks, if it inspects. */
    struct run *run;
};

/* What only a job under way needs, so that a backlog costs little memory. */
struct attempt {
    struct input input;
    struct call call;      /* Of process(), or of `complete`. */
    struct queues *probed; /* While it is routed, with one probe for each of queues->probed. */
    struct call *probes;
    size_t pending; /* Calls that are not back. */
    struct delivery delivery;
    struct buffer error_text;
    char *message;  /* Of a failure, for the log and the history. */
    bool recovered; /* An earlier daemon committed it, and only the delivery tells of it. */
};

struct job {
    struct heap_node node;   /* In queue->jobs[state]. */
    struct table_node entry; /* In home->names, while it is the first job of its name. */
    struct job *successor;   /* The next job of its name. Only the last can still be in in/. */
    struct core *core;
    struct queue *home;  /* Whose folders hold it. */
    struct queue *queue; /* Whose solver and budgets it uses: its home, unless it was routed. */
    enum job_state state;
    uint64_t bytes; /* What it counts for in queue->bytes[state]. */

    uint64_t id; /* 0 until it is claimed. */
    struct stamp stamp;
    int64_t unchanged_since, claimed_at;
    struct evidence evidence;
    bool shortened : 1;  /* `name` is the shortened form of its name. */
    bool behind : 1;     /* It is not the first job of its name. */
    bool touched : 1;    /* A producer has been at its file since it was last checked. */
    bool dirty : 1;      /* It must be checked again once it is back from the disk or a worker. */
    bool outdated : 1;   /* The settings have changed while it was there. */
    bool listed : 1;     /* By the walk that is under way. */
    bool has_marker : 1; /* It has taken one from in/, or an earlier daemon may have. */
    bool resumable : 1;  /* It is settling because a writer may come back. */
    /* These five, the refusal and the checksum hold until the file changes. */
    bool cancelled : 1;
    bool inspected : 1;
    bool complete : 1;
    bool hashing : 1; /* Its marker has come, so the checksum is wanted. */
    bool waited : 1;  /* It has waited for long enough, or need not wait. */
    char *refusal;    /* Why no solver takes it. */
    struct checksum *checksum;

    enum reason obstacle; /* REASON_QUEUED if there is none. It stays during the next try. */
    unsigned retries;
    char *cause; /* Of the last obstacle that was logged. */

    struct attempt *attempt;
    char name[];
};

/* One pass over a queue's folder and, if it is recursive, all below it. See scan.c. */
struct walk {
    struct list folders; /* Still to be listed. */
    size_t unfinished;   /* Those, and those with the disk. 0 between walks. */
    int64_t began;
    bool descended, partial, unwatched;
    struct downloads downloads; /* What it has met. At its end they replace the queue's. */
};

/* A queue's work for `keep`. */
struct retention {
    struct expiry expiry;
    int64_t due; /* Of its next step. */
    bool restart;
    int error; /* Of its last pass. */
};

struct queue {
    char name[1 + MANIFEST_NAME_SIZE]; /* Empty for in/ itself. Also see queue_routed(). */
    struct workflow workflow;          /* A copy for the intake batch, which no reload changes. */
    struct queue *parent;              /* Whose limit on workers it shares: mostly itself. */
    struct list link;                  /* In core->active, while it has jobs or wants a scan. */
    struct core *core;
    struct queue *next;         /* In its chain, or NULL. */
    struct queue_config config; /* While it has a problem, the queue's jobs wait. */
    bool draining;              /* It takes in no files, as when it is gone from the settings. */
    bool paused;                /* It starts no jobs. */

    /* The jobs whose `queue` it is. */
    struct heap jobs[JOB_STATE_COUNT];
    uint64_t bytes[JOB_STATE_COUNT];
    size_t job_count;
    struct list probes, completes; /* Calls that wait. One worker at a time serves each list. */
    struct list runs;
    size_t workers[JOB_TASK_KINDS]; /* Local ones that it is using. Its parent counts TASK_SOLVE. */
    size_t remote_jobs;
    uint64_t used;    /* Worker time of late, in ns. */
    uint64_t cost;    /* What a job takes, in ns; 0 until one has run. */
    bool throttled;   /* Too many of its results wait for the disk. */
    bool all_checked; /* Its last batch left no new file unchecked, so it knows its oldest. */
    bool skipped;     /* An executor has taken none of its jobs, in this core_run(). */

    /* Its folders, and the jobs whose `home` it is. */
    struct table names;
    struct downloads downloads;
    size_t waiting, claimed, blocked, settling;
    int64_t claims_resume;  /* While it backs off, */
    unsigned backoffs;      /* and how often it has, since one of its jobs last got an outcome. */
    int64_t scans_resume;   /* After a slow walk; */
    int64_t rescans_resume; /* and for those of `rescan`, if it was of a tree. */
    bool wants_scan, wants_folders;
    struct walk walk;
    struct list announced;        /* Sub-folders that an event has told of, */
    struct table announced_paths; /* and the same by path. */
    struct table unusable;        /* Sub-folders from which no file can be taken. */
    char *folder_problem;
    struct totals totals;
    struct retention retention;
};

/* One batch at a time is out on each. So a scan never lists a file that a claim has just taken, and
 * small results do not wait while a large one is written, or anything for a checksum. `keep` shares
 * the lane of the large ones, and so does a flood of small ones. */
enum { LANE_INTAKE, LANE_SMALL_RESULTS, LANE_LARGE_RESULTS, LANE_HASHES, LANE_COUNT };

struct lane {
    struct batch batch;
    enum { LANE_FREE, LANE_OUT, LANE_BACK } state;
};

/* What operators have asked for. */
struct control {
    struct requests requests;
    bool known;   /* Nothing has been heard of a later one. Without that, nothing starts. */
    bool changed; /* The queues' pauses are yet to be brought up to date. */
    bool wants_scan;
    int error; /* Of the last scan. */
    int64_t retry_at;
};

/* Counts that bound the work in hand. policy.c has their values; the simulation also tries tiny
 * ones, so that a few files reach them all. */
struct budgets {
    /* Of one queue. */
    size_t prefetch;      /* Quick jobs that are claimed and not solved. */
    uint64_t input_bytes; /* Of those; and of the files that are held to be inspected. */
    size_t inspecting;    /* Files that are held for the probes and `complete`. */
    size_t unwritten;     /* Outcomes that wait for the disk. */
    size_t postponed;     /* Jobs that the machine has failed. */
    size_t handed_over;   /* Jobs that are in the next queue, or on their way there. */
    size_t blocked;       /* Files that cannot be claimed, before its folders are examined. */

    /* Of one batch: how long it keeps a lone job waiting, and the descriptors that it takes. */
    size_t stats, hashes, folders; /* For each queue. */
    size_t checks;                 /* No further queue joins a batch that has this many. */
    size_t deliveries, committing_queues;
};

struct core {
    struct budgets budgets;
    int64_t now;
    struct executor *local, *remote;
    core_submit *submit;
    void *owner;

    struct queues *configs;
    char *ignore;
    int64_t rescan;
    size_t workers_per_queue;

    struct queue **queues; /* By name. Each lasts as long as the core. */
    size_t queue_count;
    struct list active; /* Queues, in the order of their turns at the disk. */
    struct lane lanes[LANE_COUNT];
    struct list done, returned;     /* Tasks that have come back from an executor. */
    size_t workers[JOB_TASK_KINDS]; /* Local ones that are in use. */
    int64_t next_scan, decayed_at;
    int64_t next_expiry; /* No queue's retention is due before this. */
    struct control control;

    struct recent_error errors[SNAPSHOT_ERRORS];
    size_t next_error;
    uint64_t solved, failed, changes;
    bool progress; /* A job has come or gone since core_finish() last made sure. */
    bool warned_of_leases, stopped;
};

static inline size_t queue_count(const struct queue *queue, enum job_state state)
{
    return queue->jobs[state].count;
}

/* The job whose turn or time comes first in that state, or NULL. */
static inline struct job *queue_first(const struct queue *queue, enum job_state state)
{
    struct heap_node *node = heap_first(&queue->jobs[state]);
    return node ? CONTAINER_OF(node, struct job, node) : NULL;
}

static inline struct job *queue_job(const struct queue *queue, enum job_state state, size_t index)
{
    return CONTAINER_OF(queue->jobs[state].nodes[index], struct job, node);
}

static inline bool queue_is_root(const struct queue *queue)
{
    return queue->name[0] == '\0';
}

#endif
