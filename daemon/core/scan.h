/* How a queue's files are found: by events, and by walks over its folders. */
#ifndef CORE_SCAN_H
#define CORE_SCAN_H

#include "core/state.h"

/* A sub-folder that is to be listed, or one that cannot be used. */
struct sub_folder {
    struct list link;
    struct table_node entry;
    char *problem;
    bool seen;   /* With its problem, since the last walk ended. */
    char path[]; /* From the queue's folder. */
};

/* Whether a file of this name in in/ is a job. If not, it may be noted as a control file. */
bool scan_accepts(struct queue *queue, const char *name);

void scan_file_event(struct queue *queue, const char *name, enum file_event event);
void scan_folder_event(struct queue *queue, const char *path, enum file_event event);

/* `rescan` has passed. */
void scan_again(struct queue *queue);

/* Adds its next scans to an intake batch, and takes one back. */
void scan_begin(struct queue *queue, struct batch *batch);
void scan_end(struct queue *queue, const struct scan *scan);

/* Whether it has a folder still to list. */
bool scan_is_due(const struct queue *queue);

void scan_free(struct queue *queue);

#endif
