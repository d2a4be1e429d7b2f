/* Follows files that a client has dropped into one queue, each to its own outcome.
 *
 * A name proves nothing, since it may have been used before and may be used again. But the file is
 * only ever renamed, so its identity shows which ID.NAME it has become; and an outcome carries the
 * id of its job. */
#ifndef SPOOL_TICKET_H
#define SPOOL_TICKET_H

#include "spool/drop.h"

struct tickets;
struct ticket;

enum ticket_state {
    TICKET_PENDING,
    TICKET_PUBLISHED,
    TICKET_COLLECTED, /* The job is over, and somebody has taken its outcome. */
    TICKET_LOST,      /* Somebody has removed, replaced or changed the file itself. */
};

struct ticket_news {
    enum ticket_state state;
    bool failed; /* If published or collected. */
    int outcome; /* If published: a descriptor, which the caller closes. */
};

/* `queue` must last as long as the tickets. */
struct tickets *tickets_new(const struct spool *spool, const char *queue);
void tickets_free(struct tickets *tickets);

struct ticket *tickets_add(struct tickets *tickets, const char *name, struct identity identity);

/* Never waits. Returns 0 or a negative errno. */
MUST_USE int tickets_check(struct tickets *tickets, struct ticket *ticket,
                           struct ticket_news *news);

#endif
