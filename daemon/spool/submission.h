/* Follows files that a client has dropped into one queue, each to its own outcome, which is that of
 * the last step if the queue begins a chain.
 *
 * A name proves nothing, since it may have been used before and may be used again. But the file is
 * only ever renamed, so its identity shows which ID.NAME it has become; and an outcome carries the
 * id of its job.
 *
 * done/ may hold millions, so it is read only as a last resort. A few files on a local disk are
 * each followed by a descriptor, whose path the kernel keeps up to date. Otherwise done/ and
 * failed/ are watched, which takes longer than a small job does. */
#ifndef SPOOL_SUBMISSION_H
#define SPOOL_SUBMISSION_H

#include "spool/drop.h"
#include "spool/workflow.h"

struct submissions;
struct submission;

enum submission_state {
    SUBMISSION_PENDING,
    SUBMISSION_PUBLISHED,
    SUBMISSION_COLLECTED, /* The job is over, and somebody has taken its outcome. */
    SUBMISSION_LOST,      /* Somebody has removed, replaced or changed the file itself. */
};

struct submission_news {
    enum submission_state state;
    const struct label *job; /* At its latest step. Its id is 0 while it is in in/. */
    bool failed;             /* If published or collected. */
    int outcome;             /* If published: a descriptor, which the caller closes. */
};

typedef struct workflow submissions_workflow(void *context, const char *queue);

/* For at most `count` files. `queue` must last as long as the submissions. */
struct submissions *submissions_new(const struct spool *spool, const char *queue, size_t count,
                                    submissions_workflow *workflow, void *context);
void submissions_free(struct submissions *submissions);

/* Does drop_place(), and if that succeeds, follows the file. */
MUST_USE int submissions_place(struct submissions *submissions, struct drop *drop, size_t number,
                               const char *name, struct identity identity,
                               struct submission **placed);

/* Never waits. Returns 0 or a negative errno. */
MUST_USE int submissions_check(struct submissions *submissions, struct submission *submission,
                               struct submission_news *news);

#endif
