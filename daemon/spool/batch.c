#include "spool/batch.h"

#include "base/io.h"
#include "base/memory.h"
#include "spool/diagnose.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* An array's capacity is the power of two that its count calls for. */
static void *with_room(void *array, size_t count, size_t item_size)
{
    return count & (count - 1) ? array : memory_resize(array, count ? 2 * count : 1, item_size);
}

void batch_add_scan(struct batch *batch, struct scan scan)
{
    batch->scans = with_room(batch->scans, batch->scan_count, sizeof scan);
    batch->scans[batch->scan_count++] = scan;
}

void batch_add_check(struct batch *batch, struct file_check check)
{
    batch->checks = with_room(batch->checks, batch->check_count, sizeof check);
    batch->checks[batch->check_count++] = check;
}

void batch_add_delivery(struct batch *batch, struct delivery *delivery)
{
    batch->deliveries =
        with_room(batch->deliveries, batch->delivery_count, sizeof(struct delivery *));
    batch->deliveries[batch->delivery_count++] = delivery;
}

/* One that only holds other folders need not be writable. */
static char *examine_sub_folder(const struct scan *scan, const struct spool *spool, int error)
{
    bool matters = error != 0;
    for (size_t i = 0; i < scan->listing.count; i++)
        matters |= !scan->listing.entries[i].is_folder;
    char *problem = matters ? diagnose_sub_folder(spool, scan->path) : NULL;
    return problem || !error ? problem : memory_string(strerror(-error));
}

/* `above` are the folders of a sub-folder's parent, or the queue's own. */
static void run_scan(struct scan *scan, struct folders *above, batch_watch *watch, void *context)
{
    struct spool *spool = above->spool;
    bool is_sub_folder = strchr(scan->path, '/');
    enum area area = AREA_IN;
    int error = scan->making ? spool_make_queue(spool, scan->path, &area) : 0;

    /* Watch first: a file that comes between the two is then seen twice, not missed. */
    SCOPED_LISTING_STREAM(in);
    int listing_error = listing_open(&in, folders_get(above, AREA_IN),
                                     is_sub_folder ? names_base(scan->path) : ".");
    scan->watch = listing_error ? listing_error : watch(context, in.fd);
    if (!listing_error)
        listing_error = listing_read_part(&scan->listing, &in, SIZE_MAX);
    listing_close(&in);
    scan->whole =
        !listing_error || listing_error == -ENOENT || (is_sub_folder && listing_error == -ENOTDIR);
    if (!error && !scan->whole)
        error = listing_error;
    if (is_sub_folder) {
        scan->problem = examine_sub_folder(scan, spool, error);
        return;
    }
    struct problem problem;
    if ((scan->making || error) && diagnose_queue(spool, scan->path, &problem) != 0)
        scan->problem = memory_string(problem.text);
    else if (error)
        scan->problem = memory_format("cannot use %s/%s: %s", spool_area_name(area), scan->path,
                                      strerror(-error));
}

/* The sub-folders of one folder lie together, and share its descriptor. Returns how many scans it
 * made. */
static size_t run_scans(struct scan *scans, size_t count, struct spool *spool, batch_watch *watch,
                        void *context)
{
    bool is_sub_folder = strchr(scans->path, '/');
    struct path parent = names_folder("", scans->path);
    SCOPED_FOLDERS above = {.spool = spool, .path = is_sub_folder ? parent.text : scans->path};
    size_t done = 0;
    do
        run_scan(&scans[done++], &above, watch, context);
    while (is_sub_folder && done < count && names_share_folder(scans[done].path, scans->path));
    return done;
}

/* A cancel that a power cut brought back could fit the same file, once that has been retried. */
static void scan_requests(struct request_scan *scan, struct spool *spool, batch_watch *watch,
                          void *context)
{
    SCOPED_FD folder = spool_make_folder(spool, AREA_WORK, REQUESTS_FOLDER);
    scan->watch = folder < 0 ? folder : watch(context, folder);
    int error = 0;
    for (size_t i = 0; i < scan->finished.count && !error; i++)
        error = requests_remove(folder, &scan->finished.items[i]);
    if (scan->finished.count > 0 && !error)
        (void)!sync_folder(spool_sync_method(spool), folder);
    scan->error = requests_read(spool, &scan->found);
}

/* The checks of one folder mostly lie together, and share its descriptors. Returns how many there
 * were. */
static size_t run_checks(struct file_check *checks, size_t count, struct spool *spool,
                         struct parent *parent)
{
    struct path path = names_folder(checks->queue, checks->name);
    SCOPED_FOLDERS folders = {.spool = spool, .path = path.text, .parent = parent};
    size_t done = 0;
    while (done < count && checks[done].queue == checks->queue &&
           names_share_folder(checks[done].name, checks->name))
        claim_check(&folders, &checks[done++]);
    return done;
}

void batch_run(struct batch *batch, struct spool *spool, batch_watch *watch, void *context)
{
    if (batch->requests.wanted)
        scan_requests(&batch->requests, spool, watch, context);
    for (size_t done = 0; done < batch->scan_count;)
        done += run_scans(batch->scans + done, batch->scan_count - done, spool, watch, context);
    SCOPED_PARENT(parent);
    for (size_t done = 0; done < batch->check_count;)
        done += run_checks(batch->checks + done, batch->check_count - done, spool, &parent);
    if (batch->delivery_count > 0)
        deliver_group(spool, batch->deliveries, batch->delivery_count);
    if (batch->expiry)
        expiry_step(batch->expiry, spool);
}

void batch_free(struct batch *batch)
{
    for (size_t i = 0; i < batch->scan_count; i++) {
        listing_free(&batch->scans[i].listing);
        free(batch->scans[i].path);
        free(batch->scans[i].problem);
    }
    requests_free(&batch->requests.finished);
    requests_free(&batch->requests.found);
    free(batch->scans);
    free(batch->checks);
    free(batch->deliveries);
    *batch = (struct batch){0};
}
