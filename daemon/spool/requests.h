/* What operators ask of the daemon. Each request is one entry of work/control/, so it outlasts a
 * restart, needs no running daemon, and can be made only by those who may write work/.
 *
 *     pause[.QUEUE]          Start no job. It stays until a client removes it.
 *     wait.TOKEN[.QUEUE]     The daemon removes it once no job is under way.
 *     cancel.NUMBERS.QUEUE   A symbolic link whose text is a job's name; it is never followed. The
 *                            daemon removes it once that job has ended.
 *
 * Without ".QUEUE" a request is for all queues; with "." alone, for in/ itself. */
#ifndef SPOOL_REQUESTS_H
#define SPOOL_REQUESTS_H

#include "spool/names.h"
#include "spool/spool.h"
#include "spool/stamp.h"

#define REQUESTS_FOLDER "control" /* In work/. */

enum request_kind { REQUEST_PAUSE, REQUEST_WAIT, REQUEST_CANCEL };

struct operator_request {
    enum request_kind kind;
    bool all;
    /* Its queue. To cancel, also the job's name, and its id if it had one. To wait, the id is any
     * number that sets this request apart. */
    struct label label;
    struct stamp stamp; /* Of a file in in/ that is to be cancelled. */

    /* The daemon's own notes. */
    bool seen, done;
    uint64_t claimed_as;
};

struct requests {
    struct operator_request *items;
    size_t count;
};

/* Replaces the list. A missing folder has no requests. These all return 0 or a negative errno. */
MUST_USE int requests_read(const struct spool *spool, struct requests *requests);
void requests_free(struct requests *requests);

/* Whether they pause this queue. */
bool requests_pause(const struct requests *requests, const char *queue);

/* Its name in the folder, which tells it from every other. */
struct file_name requests_entry(const struct operator_request *request);
bool requests_equal(const struct operator_request *one, const struct operator_request *other);

/* The folder, made if need be; or a negative errno. One that root makes goes to the daemon's user.
 */
MUST_USE int requests_open(const struct spool *spool);

/* It is no error if the request is there already, or gone already. */
MUST_USE int requests_add(int folder, const struct operator_request *request);
MUST_USE int requests_remove(int folder, const struct operator_request *request);
bool requests_exist(int folder, const struct operator_request *request);

/* For a client: tells the daemon of its changes, and makes them durable. */
MUST_USE int requests_commit(const struct spool *spool, int folder);

#endif
