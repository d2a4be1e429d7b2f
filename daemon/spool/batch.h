/* Work for the disk, as the core hands it out. A batch is filled in, run on any thread, and read
 * again; it points to nothing that changes meanwhile. */
#ifndef SPOOL_BATCH_H
#define SPOOL_BATCH_H

#include "spool/claim.h"
#include "spool/deliver.h"
#include "spool/expiry.h"
#include "spool/listing.h"
#include "spool/requests.h"

/* Of one folder in in/: a queue's own, or a sub-folder. */
struct scan {
    void *owner;
    char *path;     /* As for spool_folder(). The batch frees it. */
    bool announced; /* For the owner. */
    bool making;    /* Also make the queue's missing folders, and examine them all. */

    struct listing listing;
    bool whole;    /* A file that is not in the listing is not there. */
    char *problem; /* Why the queue's folders, or the sub-folder, cannot be used, or NULL. */
    int watch;     /* What batch_watch returned, or the folder's negative errno. */
};

/* Of work/control/. */
struct request_scan {
    bool wanted;
    struct requests finished; /* These are removed first. */

    struct requests found;
    int error; /* 0 or a negative errno. */
    int watch; /* As in a scan. */
};

/* Zero it first. Its parts are done in this order. */
struct batch {
    struct request_scan requests;
    struct scan *scans;
    struct file_check *checks;
    struct delivery **deliveries;
    struct expiry *expiry; /* To take one step further; or NULL. */
    size_t scan_count, check_count, delivery_count;
};

void batch_add_scan(struct batch *batch, struct scan scan);
void batch_add_check(struct batch *batch, struct file_check check);
void batch_add_delivery(struct batch *batch, struct delivery *delivery);

static inline bool batch_scans(const struct batch *batch)
{
    return batch->scan_count > 0 || batch->requests.wanted;
}

/* Asks for the events of a folder that is about to be listed. */
typedef int batch_watch(void *context, int folder);

void batch_run(struct batch *batch, struct spool *spool, batch_watch *watch, void *context);

/* Not the checks' inputs, nor the deliveries. Leaves it zeroed. */
void batch_free(struct batch *batch);

#endif
