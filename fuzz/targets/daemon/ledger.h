/* Accounts for every file, and holds the daemon to the promises of docs/guarantees.md: at each of
 * its calls, after each power cut, and once all should be done. */
#ifndef DAEMON_LEDGER_H
#define DAEMON_LEDGER_H

#include "configs.h"
#include "disk.h"

#define MAX_UPLOADS 24 /* By producers. Each may become a second, in a chain. */

/* From WAY_SLOW on, the file is written in place. */
enum way {
    WAY_RENAME,
    WAY_SUBMIT,
    WAY_LINK,
    WAY_EMPTY,
    WAY_SYMLINK,
    WAY_UNREADABLE,
    WAY_SLOW,     /* It stays open until it is whole. */
    WAY_RESUMING, /* It is closed after each piece, for less than `resume_wait`. */
    WAY_DOWNLOAD, /* The same for any time, with a control file beside it. */
    WAY_COUNT
};

/* One file that a producer has put into in/. */
struct upload {
    enum way way;
    struct inode *folder, *file, *result;
    const char *queue, *name; /* As the path of its folder, and its name there. */
    struct upload *next;      /* What its result has become, in a chain. */
    struct inode *marker;     /* The one that left in/ with it. */
    bool chained;             /* The daemon made it, and it has never been in in/. */
    bool vouched;             /* Its producer has written a marker for the bytes that it now has. */
    char control[16];
    unsigned pieces_left;
    int64_t written_at;
    unsigned changed_in; /* The daemon's batch, if one was running. */
    unsigned seen_in;    /* The last of the daemon's commits that has looked at it. */
    unsigned born_in;    /* How often the daemon had been started. */
    unsigned opens;      /* By the daemon. */
    uint64_t result_size;
    bool open, synced;
    bool disturbed; /* Something but its turn may have kept it waiting, or made it run again. */
    bool withdrawn, answered, consumed, consumed_for_good;
    bool cancelled, cancelled_by_id, must_not_start;
    bool is_as_cancelled; /* It was cancelled in in/, and has the stamp that it had then. */
    int64_t answered_at;  /* When its solver was last done with it. */
    uint64_t id;          /* These two are set when its outcome is published. */
    bool failed;
    /* The last event that tells the daemon of its writer, and the daemon's first chance to look at
     * it since any event. 0 for none. */
    int64_t heard_at, seen_at;
    bool rename_is_heard, write_is_heard;
    bool is_restamped; /* Without leases, the daemon then takes it for closed. */
    bool is_stale;     /* It has had an event since, that the daemon will never hear of. */
    bool expired;      /* `keep` has removed its input. */
    bool found;        /* By the walk that is under way. */
};

extern struct ledger {
    struct upload uploads[2 * MAX_UPLOADS];
    unsigned count;
    enum workflows workflows;
    bool may_strand_markers;    /* A file has been withdrawn, or the power cut. */
    bool waits;                 /* `settle` is not 0. */
    bool events_are_unreliable; /* In this lifetime. */
    unsigned running;           /* The daemon's batch, or 0 between them. */
    bool committing;            /* That batch is a commit. */
    unsigned starts;
    bool untroubled; /* Nothing has failed, and nothing has been reloaded, since the last start. */
    bool has_had_cause;      /* The settings have lacked a queue or a plugin since then. */
    bool has_lacked_a_queue; /* Or a plugin, at any time. */
    bool has_kept;           /* A config with `keep` has been in force. */
    bool has_paused;         /* So `keep` may never have looked at the clock. */
    bool clock_is_knowable;  /* No daemon has started after the clock was set. */
    uint64_t last_id;        /* Of any job that has been published. */
} ledger;

#define ledger_each(name) \
    for (struct upload * (name) = ledger.uploads; (name) < ledger.uploads + ledger.count; (name)++)

struct upload *ledger_add(enum way way, struct inode *folder, const char *queue, const char *name);
void ledger_set_file(struct upload *upload, struct inode *file);

/* Of a folder of the spool, from the top of its area. */
struct path ledger_path_of(const struct inode *folder);

/* Its queue's name, and its path there. */
struct label ledger_label(const struct upload *upload);

/* Whether its file is in in/; is in work/jobs/; and is one that its solver's `complete` accepts. */
bool ledger_is_waiting(const struct upload *upload);
bool ledger_is_claimed(const struct upload *upload);
bool ledger_is_complete(const struct upload *upload);

bool ledger_needs_marker(const struct upload *upload);

/* What a marker for the file must hold. */
struct content ledger_digest(const struct inode *file);

char ledger_letter(const struct upload *upload);
void ledger_on_change(struct upload *upload);
bool ledger_may_amend(const struct upload *upload);

/* What the daemon and its solvers do. Each is called before the deed, but for the first. */
void ledger_on_create(const struct inode *inode);
void ledger_on_open(const struct inode *file);
void ledger_on_read(const struct inode *file);
void ledger_on_stat(const struct inode *file);
void ledger_on_rename(struct inode *file, struct inode *from, const char *name, struct inode *to,
                      const char *new_name);
void ledger_on_unlink(const struct inode *file, const struct inode *folder);
void ledger_on_answer(const char *head, uint64_t size);

/* How many bytes of results wait for the disk, in the named queue that this file is in. */
uint64_t ledger_unwritten(const char *head);

/* The history's record of a job that has been published. */
void ledger_check_record(const struct upload *upload, const struct record *record);

/* After a commit in which nothing failed, after recovery, after a stop, and after a power cut. */
void ledger_check_published(const struct delivery *delivery);
void ledger_check_recovered(void);
void ledger_check_stop(void);
void ledger_check_cut(void);

/* Whether every job has ended, but for those of the queue `except`, which may be NULL. */
bool ledger_is_done(const char *except);

/* Once `keep` has passed since the last job. */
void ledger_check_expired(void);

void ledger_check_end(void);

#endif
