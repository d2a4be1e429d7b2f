/* Reads the history while the daemon writes it, and gives each job exactly once: from the moment
 * that its outcome is published, and until it expires. */
#ifndef SPOOL_HISTORY_READER_H
#define SPOOL_HISTORY_READER_H

#include "spool/history.h"

struct history_filter {
    const char *queue; /* Or NULL for all. */
    const char *name;  /* Escaped; or NULL for all. */
    bool failed;
    uint64_t since;    /* ms since 1970. It holds for the first poll alone. */
    bool with_expired; /* Also those that `keep` has done away with, while they are on disk. */
};

struct history_reader;

/* Keeps the filter's texts. */
struct history_reader *history_reader_new(const struct spool *spool, struct history_filter filter);
void history_reader_free(struct history_reader *reader);

typedef void history_show(void *context, const char *queue, const struct record *record);

/* Shows the jobs that have ended since the last poll, or ever, in the order of their ending.
 * Returns 0 or a negative errno. */
MUST_USE int history_reader_poll(struct history_reader *reader, history_show *show, void *context);

/* The two halves of a poll. */
MUST_USE int history_reader_read(struct history_reader *reader);
void history_reader_show(struct history_reader *reader, history_show *show, void *context);

#endif
