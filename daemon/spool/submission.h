/* Follows files that a client has dropped into one queue, each to its own outcome.
 *
 * A name proves nothing, since it may have been used before and may be used again. But the file is
 * only ever renamed, so its identity shows which ID.NAME it has become; and an outcome carries the
 * id of its job. */
#ifndef SPOOL_SUBMISSION_H
#define SPOOL_SUBMISSION_H

#include "spool/drop.h"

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
    bool failed; /* If published or collected. */
    int outcome; /* If published: a descriptor, which the caller closes. */
};

/* `queue` must last as long as the submissions. */
struct submissions *submissions_new(const struct spool *spool, const char *queue);
void submissions_free(struct submissions *submissions);

struct submission *submissions_add(struct submissions *submissions, const char *name,
                                   struct identity identity);

/* Never waits. Returns 0 or a negative errno. */
MUST_USE int submissions_check(struct submissions *submissions, struct submission *submission,
                               struct submission_news *news);

#endif
