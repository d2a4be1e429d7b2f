/* Follows files that a client has dropped into one queue, each to its own outcome, which is that of
 * the last step if the queue begins a chain.
 *
 * A name proves nothing, since it may have been used before and may be used again. But the file is
 * only ever renamed, so its stamp shows which ID.NAME it has become. The history then tells where
 * each step of that job went. Only its new records are read, and never done/, which may hold
 * millions. */
#ifndef SPOOL_SUBMISSION_H
#define SPOOL_SUBMISSION_H

#include "spool/spool.h"
#include "spool/stamp.h"

struct submissions;
struct submission;

enum submission_state {
    SUBMISSION_PENDING,
    SUBMISSION_PUBLISHED,
    SUBMISSION_COLLECTED, /* The job is over, and somebody has taken its outcome. */
    SUBMISSION_LOST,      /* Somebody has removed, replaced or changed the file itself. */
};

struct submission_status {
    enum submission_state state;
    const struct label *job; /* At its latest step. Its id is 0 while it is in in/. */
    bool failed;             /* If published or collected. */
    int outcome;             /* If published: a descriptor, which the caller closes. */
};

struct submissions *submissions_new(const struct spool *spool);
void submissions_free(struct submissions *submissions);

/* Before any file is placed: names the queue, and then each that follows it in its chain. Returns
 * false for one that has been named already. */
bool submissions_add_queue(struct submissions *submissions, const char *queue);

/* For a file that has been placed in the first queue. */
struct submission *submissions_add(struct submissions *submissions, const char *name,
                                   struct stamp stamp);

/* These never wait, and return 0 or a negative errno. A check also polls. Between long runs of
 * additions, a poll recognises the jobs that have ended before `keep` can remove their inputs. */
MUST_USE int submissions_poll(struct submissions *submissions);
MUST_USE int submissions_check(struct submissions *submissions, struct submission *submission,
                               struct submission_status *status);

#endif
