/* The file by which a producer says that another is whole. It goes where that one goes:
 *
 *     in/NAME.done  ─▶  work/jobs/marker-NAME  ─▶  done/ID-NAME.marker, or failed/
 *
 * It leaves in/ first, and still counts for its file in work/jobs/. So no crash between the two
 * renames leaves a file without its marker, or a marker that would vouch for the next file.
 *
 * Functions that return an int give 0 or a negative errno. */
#ifndef SPOOL_MARKER_H
#define SPOOL_MARKER_H

#include "spool/checksum.h"
#include "spool/folders.h"
#include "spool/names.h"

/* For the file `name` in in/. `ending` is the queue's `marker`. */
struct marker {
    struct folders *folders;
    const char *name, *ending;
    enum { MARKER_MISSING, MARKER_IN_INBOX, MARKER_HELD } place;
    struct path entry;
    uint64_t size;
};

/* Sets its place, entry and size. */
MUST_USE int marker_find(struct marker *marker);

/* One that is no regular file, is too large or may not be read holds no digest. */
MUST_USE int marker_compare(const struct marker *marker, const char *digest,
                            enum checksum_verdict *verdict);

/* Before the claim of `job`; and after it, if the file turned out to have been withdrawn. */
MUST_USE int marker_hold(const struct marker *marker, const struct label *job);
void marker_release(const struct marker *marker, const struct label *job);

/* Moves the job's marker, if one is held, beside its input. */
MUST_USE int marker_file(struct folders *folders, const struct label *job, enum area area);

#endif
