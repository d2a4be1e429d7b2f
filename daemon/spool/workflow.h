/* The keys of a queue that say which files are its jobs, and where their results go. No system
 * calls here. */
#ifndef SPOOL_WORKFLOW_H
#define SPOOL_WORKFLOW_H

#include "base/problem.h"
#include "spool/names.h"

/* A text that is not set is empty. */
struct workflow {
    bool recursive;
    char marker[32 + 1];  /* What a marker's name adds to that of its file. */
    char output[128 + 1]; /* The template of a result's name. */
    char next[MANIFEST_NAME_SIZE];
};

/* `key` is the name of a member. */
MUST_USE bool workflow_set(struct workflow *workflow, const char *key, const char *value,
                           struct problem *problem);

/* Whether a result gets another name or place than out/NAME.out. */
static inline bool workflow_redirects(const struct workflow *workflow)
{
    return workflow->output[0] || workflow->next[0];
}

/* The last part of the name that the job's result gets: in out/, or as a job of the next queue.
 * Returns false if the template gives no usable name; *result is then as if there were none. */
bool workflow_name_result(const struct workflow *workflow, const struct label *job,
                          struct file_name *result);

/* If `name` is a marker's, the length of its file's name; otherwise 0. */
size_t workflow_marked_size(const struct workflow *workflow, const char *name);

#endif
