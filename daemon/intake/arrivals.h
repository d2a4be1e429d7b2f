/* What is known of the files in one folder of in/, and whose turn it is. No system calls here:
 * signs and sightings come in, with the time in ms, and files to look at or to claim go out.
 *
 *     sign ─▶ UNSEEN ─look─▶ WAITING ─time─▶ READY ─claim─▶ ABSENT, until its job is released
 *                               ▲         (BEHIND an earlier job)  │
 *                               └── changed, open or stuck ◀───────┘
 */
#ifndef INTAKE_ARRIVALS_H
#define INTAKE_ARRIVALS_H

#include "base/heap.h"
#include "base/list.h"
#include "base/table.h"
#include "spool/claim.h"

enum sign { SIGN_LISTED, SIGN_CREATED, SIGN_RENAMED, SIGN_WRITTEN, SIGN_CLOSED, SIGN_TOUCHED };

enum arrival_state {
    ARRIVAL_ABSENT,
    ARRIVAL_UNSEEN,
    ARRIVAL_WAITING,
    ARRIVAL_BEHIND,
    ARRIVAL_READY,
    ARRIVAL_BUSY /* Being looked at or claimed. */
};

/* Why time alone will not make a waiting file ready. */
enum obstacle { OBSTACLE_NONE, OBSTACLE_WRITER, OBSTACLE_DOWNLOAD, OBSTACLE_STUCK };

struct arrival {
    struct table_node entry;
    union {
        struct list link;      /* UNSEEN */
        struct heap_node node; /* WAITING, by due time; READY, by modification time */
    };
    struct stamp stamp;
    int64_t seen_at; /* Since when the stamp has been as it is. */
    enum arrival_state state;
    enum obstacle obstacle;
    int error;     /* The last reason why it was stuck. */
    int32_t delay; /* Before the next try, while there is an obstacle. */
    unsigned jobs; /* Unfinished jobs of this name. */
    struct evidence evidence;
    bool stirred;   /* A sign came while it was busy. */
    bool confirmed; /* By the scan that is being learnt. */
    char name[];
};

struct arrivals {
    int64_t settle, longest_delay;
    struct table table;
    struct downloads downloads;
    struct list unseen;
    struct heap waiting, ready;
    size_t counts[ARRIVAL_BUSY + 1];
    size_t obstructed; /* How many files have an obstacle, in whatever state. */
    size_t settling;   /* How many of the waiting files have none. */
};

void arrivals_init(struct arrivals *arrivals);
void arrivals_free(struct arrivals *arrivals);

/* Whether the file is known to be there. Only others need checking against `ignore`. */
bool arrivals_knows(const struct arrivals *arrivals, const char *name);
void arrivals_notice(struct arrivals *arrivals, const char *name, enum sign sign);

/* Nothing announces a file's going. So a scan confirms each name that it lists, which tells whether
 * the file is known, and then the others get a new look. */
bool arrivals_confirm(struct arrivals *arrivals, const char *name);
void arrivals_doubt_others(struct arrivals *arrivals);

/* After an overflow, when signs have been lost. */
void arrivals_doubt_signs(struct arrivals *arrivals);

/* Forgets the files that match the patterns, unless they are busy. */
void arrivals_ignore(struct arrivals *arrivals, const char *patterns);

/* Holds for the files that are settling already, too. */
void arrivals_set_settle(struct arrivals *arrivals, int64_t settle);

/* Makes ready what is due. Returns when the next file will be, or INT64_MAX. */
int64_t arrivals_wake(struct arrivals *arrivals, int64_t now);

/* The next file to look at, or to claim; NULL if there is none. A lone file that came by rename is
 * offered for a claim without a look. */
struct arrival *arrivals_next_unseen(const struct arrivals *arrivals);
struct arrival *arrivals_next_ready(const struct arrivals *arrivals);

/* Makes it busy. Its sighting must come back through one of the next two functions. */
struct sighting arrivals_begin(struct arrivals *arrivals, struct arrival *arrival, int64_t now);
void arrivals_looked(struct arrivals *arrivals, const struct sighting *sighting, int64_t now);

/* Returns whether it has become stuck for a new reason. A taken name is held. */
bool arrivals_claimed(struct arrivals *arrivals, const struct sighting *sighting, int64_t now);

/* While a name is held, a new file of that name waits. */
void arrivals_hold(struct arrivals *arrivals, const char *name);
void arrivals_release(struct arrivals *arrivals, const char *name);

#endif
