/* Makes outcomes durable and publishes them, a group at a time.
 *
 *       sync    the claim, unless the file system keeps it ahead of the draft
 *     record    append a line to the history
 *     draft     write the outcome beside the input, in work/jobs/
 *       sync    the draft, the input and the history
 *     file      rename the input into done/ or failed/           <- the commit
 *       sync    that folder
 *     publish   rename the draft into out/, or into the next queue's work/jobs/
 *       sync    that folder
 *
 * So after any crash, work/jobs/ tells all: a job whose input is there has shown nothing and runs
 * again, and a draft without its input is whole and only has to be published. */
#ifndef SPOOL_DELIVER_H
#define SPOOL_DELIVER_H

#include "spool/names.h"
#include "spool/record.h"
#include "spool/spool.h"
#include "spool/stamp.h"
#include "spool/workflow.h"

/* The next thing to do. */
enum step { STEP_DRAFT, STEP_FILE, STEP_SYNC_FILED, STEP_PUBLISH, STEP_DONE };

struct delivery {
    void *owner;
    struct label label;
    struct stamp stamp; /* Of the input that was solved. If it changes, the error is -ESTALE. */
    bool failed;
    const char *data; /* Needed only at STEP_DRAFT. */
    size_t size;
    bool in_file; /* The bytes are in `file`, which has no name, and not at `data`. */
    int file;
    bool has_marker; /* Or may have. */

    /* Its draft is ID+NAME.res, which does not say where it goes. deliver_redirect() does. */
    bool redirected;
    struct file_name result;
    char next[MANIFEST_NAME_SIZE];

    /* Needed only at STEP_DRAFT. It lacks what the other fields tell, and the clock: `started` is
     * how long ago. */
    struct record record;

    int draft, input; /* Within deliver_group(): open until they have been synced. */

    enum step step;
    int error;      /* If not done: the negative errno of `step`, which can be tried again, */
    enum area area; /* and where it happened. */
};

/* Sends a result where the workflow says. Returns false if that gives it no usable name. */
bool deliver_redirect(struct delivery *delivery, const struct workflow *workflow);

/* The job that its result becomes, if it has a next queue. */
struct label deliver_next_job(const struct delivery *delivery);

/* Where its outcome will lie, from the spool's root. */
struct path deliver_outcome_path(const struct delivery *delivery);

/* Takes each delivery as far as it will go. One that fails does not hold up the others. */
void deliver_group(struct spool *spool, struct delivery *const *deliveries, size_t count);

#endif
