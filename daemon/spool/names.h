/* Every file name that the spool uses. No system calls here.
 *
 *     NAME                 in in/
 *     ID.NAME              the input, in work/jobs/ and later in done/ or failed/
 *     ID~NAME              the same, if the name was too long and NAME is its shortened form
 *     ID+NAME.out, .err    the draft of the outcome, in work/jobs/
 *     NAME.out, .err       the outcome, in out/
 *     NAME.ID.out, .err    an earlier outcome, set aside
 *
 * An ID is 16 digits; spool/ids.h says which. */
#ifndef SPOOL_NAMES_H
#define SPOOL_NAMES_H

#include "host/manifest.h"

#include <linux/limits.h>

#define NAMES_LIMIT 200
#define NAMES_ID_END UINT64_C(10000000000000000)

/* What tells one job from every other. */
struct label {
    uint64_t id;
    char queue[MANIFEST_NAME_SIZE]; /* Empty for a file dropped into in/ itself. */
    char name[NAMES_LIMIT + 1];
    bool shortened;
};

struct file_name {
    char text[NAME_MAX + 1];
};

enum entry_kind { ENTRY_FOREIGN, ENTRY_INPUT, ENTRY_DRAFT_OUT, ENTRY_DRAFT_ERR };

/* A name over NAMES_LIMIT keeps its start, and gets a hash of the whole in place of the rest. */
struct label names_label(uint64_t id, const char *queue, const char *name);

struct file_name names_input(const struct label *label);
struct file_name names_draft(const struct label *label, bool failed);
struct file_name names_outcome(const struct label *label, bool failed);
struct file_name names_set_aside(const struct label *label, bool failed);

/* The reverse of names_input() and names_draft(). */
enum entry_kind names_parse(const char *queue, const char *entry, struct label *label);

/* Whether one of the shell patterns, separated by blanks, matches the name, in any letter case. */
bool names_ignored(const char *patterns, const char *name);

#endif
