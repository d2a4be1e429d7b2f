/* Every file name that the spool uses. No system calls here.
 *
 *     NAME                 in in/
 *     ID.NAME              the input, in work/jobs/ and later in done/ or failed/
 *     ID~NAME              the same, if the name was too long and NAME is its shortened form
 *     ID+NAME.out, .err    the draft of the outcome, in work/jobs/
 *     ID+NAME.res          that of a result which goes where the queue's `output` and `next` say
 *     NAME.out, .err       the outcome, in out/
 *     NAME.ID.out, .err    an earlier outcome, set aside
 *     marker-NAME          the input's marker, in work/jobs/
 *     ID-NAME.marker       the same, in done/ or failed/
 *
 * An ID is 16 digits; spool/ids.h says which. A job's name is its path from its queue's folder, and
 * NAME is the last part of that. The rest is the same sub-folder in every area. */
#ifndef SPOOL_NAMES_H
#define SPOOL_NAMES_H

#include "host/manifest.h"

#include <linux/limits.h>

#define NAMES_LIMIT 200        /* Bytes in the last part of a name, */
#define NAMES_FOLDER_LIMIT 800 /* and in the path of its sub-folder. */
#define NAMES_DEPTH_LIMIT 32
#define NAMES_SIZE (NAMES_FOLDER_LIMIT + 1 + NAMES_LIMIT + 1)
#define DROP_FOLDER_PREFIX ".submit-"
#define NAMES_HELD_MARKER "marker-"
#define NAMES_ID_END UINT64_C(10000000000000000)

/* What tells one job from every other. */
struct label {
    uint64_t id;
    char queue[MANIFEST_NAME_SIZE]; /* Empty for a file dropped into in/ itself. */
    char name[NAMES_SIZE];
    bool shortened;
};

struct file_name {
    char text[NAME_MAX + 1];
};

struct path {
    char text[sizeof "work/jobs/" + MANIFEST_NAME_SIZE + NAMES_FOLDER_LIMIT + 1 + NAME_MAX];
};

enum entry_kind {
    ENTRY_FOREIGN,
    ENTRY_INPUT,
    ENTRY_DRAFT_OUT,
    ENTRY_DRAFT_ERR,
    ENTRY_DRAFT_REDIRECTED
};

/* A name over NAMES_LIMIT keeps its start, and gets a hash of the whole in place of the rest. */
struct label names_label(uint64_t id, const char *queue, const char *name);

/* The last part of a name. */
const char *names_base(const char *name);

/* The folder that has a job's files, from the top of any area: QUEUE, or QUEUE/SUB/FOLDER. */
struct path names_folder(const char *queue, const char *name);
bool names_share_folder(const char *name, const char *other);

/* What follows the queue in such a path. */
const char *names_within_queue(const char *folder);

/* Either may be empty. */
struct path names_join(const char *folder, const char *entry);

/* These are entries of that folder. */
struct file_name names_input(const struct label *label);
struct file_name names_draft(const struct label *label, bool failed);
struct file_name names_outcome(const struct label *label, bool failed);
struct file_name names_redirected_draft(const struct label *label);
struct file_name names_held_marker(const struct label *label);
struct file_name names_filed_marker(const struct label *label);

/* An outcome's name, with the id before its extension. */
struct file_name names_set_aside(const char *outcome, uint64_t id);

/* The same job's label, had it this queue and this last part of its name. */
struct label names_relabel(const struct label *label, const char *queue, const char *base);

/* Why this sub-folder of a queue can have no jobs, and what to do about it; or NULL. */
const char *names_refuse_folder(const char *folder);

/* Whether a folder of an area, as names_folder() gives it, can be a queue's or lie in one. */
bool names_may_have_jobs(const char *folder);

/* The id of an input or a marker in done/ or failed/; 0 for any other entry. */
uint64_t names_filed_id(const char *entry);

/* The reverse of names_folder(), with names_input() or names_draft(). */
enum entry_kind names_parse(const char *folder, const char *entry, struct label *label);

/* Whether one of the shell patterns, separated by blanks, matches the name or one of its folders,
 * in any letter case. */
bool names_ignored(const char *patterns, const char *name);

/* Whether a sub-folder is left alone with all that is in it: by those patterns, or as a client's.
 */
bool names_leaves_folder(const char *patterns, const char *folder);

#endif
