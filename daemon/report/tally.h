/* What has become of the jobs since the daemon started. */
#ifndef REPORT_TALLY_H
#define REPORT_TALLY_H

#include "report/value.h"
#include "scheduler/job.h"

struct tally;

struct tally *tally_new(void);
void tally_free(struct tally *tally);

void tally_count(struct tally *tally, const struct job *job);

/* Adds "outcomes" and "durations" to a queue's part of the snapshot. */
void tally_describe_queue(struct tally *tally, const char *queue, json_t *part);

/* The messages of the last few failures, which a consumer may have taken from out/. */
json_t *tally_describe_errors(const struct tally *tally);

#endif
