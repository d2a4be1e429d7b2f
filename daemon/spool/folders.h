/* The folders of one queue, or of one of its sub-folders, for one batch of work. Each is opened
 * when first needed and never kept longer, since anyone in the group may remove or replace some of
 * them. */
#ifndef SPOOL_FOLDERS_H
#define SPOOL_FOLDERS_H

#include "spool/spool.h"

struct folders {
    struct spool *spool;
    const char *path;      /* As for spool_folder(). */
    struct parent *parent; /* Or NULL. */
    bool tried[AREA_COUNT];
    int fds[AREA_COUNT];
};

/* The folders above the sub-folder that was last opened. A batch that shares one among all its
 * folders reaches each sibling in one step, and not from the spool's root. Zero it first. */
struct parent {
    struct path path;
    struct folders folders;
};

/* A descriptor that stays the struct's, or a negative errno. Any folder but in/'s is made. */
int folders_get(struct folders *folders, enum area area);

/* They are opened anew if they are needed again. */
void folders_close(struct folders *folders);
void folders_close_parent(struct parent *parent);

/* The mode that the daemon gives to the folders of an area. */
mode_t folders_mode(enum area area);

#define SCOPED_FOLDERS __attribute__((cleanup(folders_close))) struct folders
#define SCOPED_PARENT(name) __attribute__((cleanup(folders_close_parent))) struct parent name = {0}

#endif
