/* `--output DIR FOLDER`, for `submit` and `solve`: writes DIR/PATH.out or .err for each file of a
 * tree, and sums up. PATH comes from the tree alone, never from the spool, and no link below DIR is
 * followed or written through. Each function reports its own failures. */
#ifndef SPOOLCTL_OUTPUTS_H
#define SPOOLCTL_OUTPUTS_H

#include "base/buffer.h"
#include "spoolctl/progress.h"
#include "spoolctl/tree.h"

#define OUTPUTS_FLAG(variable)                                                    \
    {                                                                             \
        .name = "output", .argument = "DIR",                                      \
        .help = "take all below FOLDER, and write DIR/PATH.out or .err for each", \
        .value = (variable)                                                       \
    }

struct outputs {
    struct tree tree;
    const char *path;
    int folder;
    struct progress progress;
    size_t solved, failed; /* Files whose .out, or .err, has been written. */
};

/* Makes DIR, and lists the tree. `spool` is as for user_path_open(). */
MUST_USE bool outputs_open(struct outputs *outputs, const struct spool *spool, const char *path,
                           const char *folder, struct tree_filter filter);

/* Prints the summary, and returns the exit status. */
int outputs_close(struct outputs *outputs);

/* Below, `path` is one of the tree's paths. */

/* Removes the outcome of an earlier run, so that it cannot pass for this one's, and then does as
 * tree_open_file(). */
MUST_USE int outputs_begin(const struct outputs *outputs, const char *path,
                           struct problem *problem);

/* The result is `size` bytes: those of `file`, or if that is negative, of `data`. */
void outputs_put_result(struct outputs *outputs, const char *path, int file, const char *data,
                        size_t size);

/* Also shows its first line. */
void outputs_put_error(struct outputs *outputs, const char *path, struct buffer *text);

/* Puts an error for a file that cannot be a job. */
void outputs_refuse(struct outputs *outputs, const char *path, const char *why);

#endif
