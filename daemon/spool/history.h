/* The history on disk: in work/history/[QUEUE/], a segment DAY.log for each day, with a line for
 * each attempt to commit a job.
 *
 * A record is durable before its job is committed, so every committed job has one. A job that is
 * tried again gets another, and the last one counts: spool/history_reader.h hides the rest.
 *
 * DAY is the day since 1970 of the last recorded id. It never goes back, whatever the clock does,
 * so the segments are in the order of their writing, and only the latest grows. The name of the
 * empty file expired.TIME says up to when `keep` has done away with solved jobs. */
#ifndef SPOOL_HISTORY_H
#define SPOOL_HISTORY_H

#include "spool/names.h"
#include "spool/record.h"
#include "spool/spool.h"

#define HISTORY_FOLDER "history"          /* In work/. */
#define HISTORY_DAY UINT64_C(86400000000) /* µs */

/* As for spool_folder(), in AREA_WORK. */
struct path history_folder(const char *queue);
struct file_name history_segment_name(uint64_t day);
struct file_name history_expiry_name(uint64_t time);

/* The clock, as a record has it. */
uint64_t history_now(void);

/* Writing. These return 0 or a negative errno. */

/* One queue's records, for one group of deliveries. Set `queue`, and zero the rest. */
struct history_writer {
    const char *queue;
    struct buffer text;
    int file, error;
    bool written, synced;
};

void history_add(struct history_writer *writer, const struct record *record);

/* Each acts once, and gives the same answer after that. `will_sync` starts the disk on the records,
 * so that they share the wait of the syncs that come before history_sync(). */
MUST_USE int history_write(struct history_writer *writer, struct spool *spool, bool will_sync);
MUST_USE int history_sync(struct history_writer *writer, const struct spool *spool);

void history_close(struct history_writer *writer);

/* Ends the segments of the days before `now`, which is in µs. Returns the first day whose segment
 * may still grow. */
uint64_t history_seal(struct spool *spool, uint64_t now);

/* Reading */

struct history_index {
    uint64_t *days; /* Of its segments, in order. */
    size_t count;
    uint64_t expired; /* µs since 1970, or 0. */
};

/* Replaces the index. `folder` may be a negative errno; a missing one has no segments. */
MUST_USE int history_index_read(struct history_index *index, int folder);
void history_index_free(struct history_index *index);

/* Whether the job was solved, and over by that time. */
bool history_is_expired(const struct record *record, uint64_t expired);

/* Whether a record's `result`, unescaped, is the input of the next step of a chain. If so, sets
 * *next to that job. */
bool history_next_job(const char *result, struct label *next);

/* `line` is the record's own, uncut. Neither outlasts the call. */
typedef void history_visit(void *context, const struct record *record, const char *line,
                           size_t size);

/* Shows `visit` the records of the next megabyte or so, and moves *offset past them. With a
 * `needle`, only those whose lines hold it. Returns 1 if there may be more, 0 at the end of the
 * whole lines, or a negative errno. */
MUST_USE int history_scan(int file, uint64_t *offset, const char *needle, history_visit *visit,
                          void *context);

#endif
