/* The files below a folder of the user's, for `--output`. Others may have made that tree, and may
 * still be changing it, so no link in it is ever followed. */
#ifndef SPOOLCTL_TREE_H
#define SPOOLCTL_TREE_H

#include "cli/cli.h"
#include "spool/spool.h"
#include "spool/workflow.h"

#include <sys/stat.h>

/* Says which files are no jobs. */
struct tree_filter {
    const char *ignore;
    struct workflow workflow;
};

struct tree {
    int root;
    struct cli_list paths; /* Sorted. Each is FOLDER/PATH, with FOLDER as the user gave it. */
    size_t prefix;         /* The size of "FOLDER/". */
    size_t skipped;        /* Markers, and files and folders with ignored names. */
    bool incomplete;       /* A folder could not be read. */
};

/* `spool` is as for user_path_open(). Reports its own failure; call tree_close() in any case. */
MUST_USE bool tree_open(struct tree *tree, const struct spool *spool, const char *folder);
void tree_close(struct tree *tree);

/* Finds all but folders, and reports each name that is skipped and each folder that cannot be read.
 * It stays out of the folder of which `avoided` is a descriptor. */
void tree_list(struct tree *tree, const char *folder, struct tree_filter filter, int avoided);

/* Opens one of the paths, if it is a regular file. Returns a descriptor, or -1. */
MUST_USE int tree_open_file(const struct tree *tree, const char *path, struct problem *problem);

/* Opens the folder that holds `relative`, from `top` and through no link. With `make`, it makes
 * what is missing. It gives -EDEADLK at the tree's own root, where nothing may be written. Returns
 * a descriptor or a negative errno. */
MUST_USE int tree_open_parent(const struct tree *tree, int top, const char *relative, bool make);

#endif
