/* Delivers outcomes off the loop, in groups. A group is whatever came while the one before was
 * being synced, so a lone job waits for nobody and a flood shares its syncs. */
#ifndef COMMIT_COMMIT_H
#define COMMIT_COMMIT_H

#include "base/list.h"
#include "spool/deliver.h"

#include <uv.h>

struct committer;

struct commit {
    struct delivery delivery;
    struct list link;
};

/* The delivery is at STEP_DONE, or else it has an error. */
typedef void commit_done(void *context, struct commit *commit);

struct committer *committer_open(uv_loop_t *loop, struct spool *spool, commit_done *done,
                                 void *context);
void committer_submit(struct committer *committer, struct commit *commit);

/* What has been submitted is still delivered. Free it once the loop has run out. */
void committer_stop(struct committer *committer);
void committer_free(struct committer *committer);

#endif
