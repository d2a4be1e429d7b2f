/* Operators, who pause, resume, cancel and read the history; and the promises that are made to
 * them.
 */
#ifndef DAEMON_OPERATORS_H
#define DAEMON_OPERATORS_H

#include "core/snapshot.h"
#include "ledger.h"

void operators_reset(void);

/* One of them does one thing, of the fuzzer's choosing. */
void operators_act(void);

/* Every pause is ended. */
void operators_finish(void);

/* The core is about to hear of all that they have done so far; or it has died. */
void operators_heard(void);

/* Whether a pause may hold this file. */
bool operators_have_paused(const struct upload *upload);

/* Whether this file was cancelled while it waited, and the request still fits it. */
bool operators_have_cancelled(const struct upload *upload);

/* When only time can bring more, all that they have asked for is done. */
void operators_check_idle(const struct snapshot *snapshot);

/* The daemon is about to start a job, to move or remove one of a queue's files, and to remove a
 * request. */
void operators_on_start(const struct upload *upload, const char *solver);
void operators_on_change(const char *queue);
void operators_on_unlink(const struct inode *request);

/* After a batch that has removed requests, and in which nothing failed. */
void operators_check_removed(void);

/* The record of a job that is about to be published must be durable. */
void operators_check_record(const struct label *label);

/* The history has each published job once, with its outcome, and nothing else. */
void operators_check_history(const struct spool *spool);

#endif
