/* Why a file or a job is not finished, from the daemon's snapshot. `status` and `submit --wait`
 * both ask here, so they say the same. */
#ifndef SPOOLCTL_REASONS_H
#define SPOOLCTL_REASONS_H

#include "core/reason.h"
#include "spool/names.h"
#include "spoolctl/client.h"

/* What is known of one queue. It points into the client's snapshot. */
struct reasons {
    bool has_daemon, paused;
    const json_t *snapshot; /* The queue's part of it, if a daemon is running; or NULL. */
};

struct explanation {
    enum reason reason;
    const json_t *reported; /* Its entry in the snapshot, or NULL. */
};

struct reasons reasons_of_queue(const struct client *client, const char *queue, bool has_daemon);

/* For a file in in/. `behind` says that work/jobs/ has a job of its name. */
struct explanation reasons_explain_file(struct reasons reasons, const char *name, bool behind);
/* For a sub-folder. It has an entry only if the daemon cannot take files from it. */
struct explanation reasons_explain_folder(struct reasons reasons, const char *name);

struct explanation reasons_explain_job(struct reasons reasons, uint64_t id);

/* Appends the sentence, as raw text. */
void reasons_describe(struct buffer *to, struct explanation explanation);

/* All of that for one job, whose id is 0 while it is in in/. Returns the reason. */
enum reason reasons_describe_job(struct buffer *to, const struct client *client,
                                 const struct label *job);

#endif
