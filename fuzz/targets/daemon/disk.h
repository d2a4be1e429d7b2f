/* A file system in memory, which knows what a power cut may take from it. */
#ifndef DAEMON_DISK_H
#define DAEMON_DISK_H

#include "core/core.h"

#include <sys/stat.h>

#define DISK_HEAD 40 /* Of a longer file only so many bytes are kept. The rest reads as zeros. */

/* Each keeps a rename atomic, and what depends on an earlier change never comes without it. */
enum disk_kind {
    DISK_JOURNALLED, /* Names are stored in order, up to the last change that an fsync concerns. */
    /* In any order, and syncfs stores them all. An fsync of a folder stores the names that were
     * added to it, and may leave the old ones in other folders. */
    DISK_BTRFS,
    DISK_SYNCFS_ONLY, /* An unknown one, in any order, that ignores the fsync of a folder. */
    DISK_FSYNC_ONLY,  /* An unknown one that ignores syncfs: a rename needs both folders synced. */
    DISK_KIND_COUNT
};

struct content {
    char head[DISK_HEAD];
    uint64_t size;
    int64_t modified;
};

struct entry {
    struct entry *next;
    const char *name;
    struct inode *inode;
};

struct inode {
    uint64_t number;
    mode_t mode;
    struct content content, stored;
    char *text; /* All of its bytes, for the few files that are read back whole. */
    uint64_t text_room;
    struct append *appends; /* To that text, the latest first. */
    int64_t changed;
    struct timespec accessed;
    bool dirty;
    bool dropped;    /* A sync has failed, and no later one will store what it covered. */
    unsigned writer; /* The batch in which the daemon wrote it, or 0 if it did not. */
    unsigned links, writers, leases;
    bool lease_broken;
    struct inode *folder; /* Where it was last put, */
    const char *name;     /* and under which name. */
    struct entry *entries;
    bool watched; /* The daemon gets this folder's events. */
    struct upload *upload;
};

extern struct disk {
    enum disk_kind kind;
    struct inode *top, *outside;
    bool left_two_names; /* A cut has. */
    void (*event)(struct inode *folder, const char *name, enum file_event event);
} disk;

void disk_reset(enum disk_kind kind);

struct inode *disk_find(const struct inode *folder, const char *name);

/* From the top, as in "spool/in/one". NULL if it is not there. */
struct inode *disk_walk(const char *path);

/* Its path. Two are valid at a time. */
const char *disk_path(const struct inode *folder, const char *name);

/* Whether it is that folder, or lies below it. */
bool disk_is_in(const struct inode *inode, const struct inode *folder);

struct inode *disk_create(struct inode *folder, const char *name, mode_t mode);
struct inode *disk_create_nameless(void);
void disk_link(struct inode *inode, struct inode *folder, const char *name);
void disk_unlink(struct inode *folder, const char *name);
void disk_rename(struct inode *from, const char *name, struct inode *to, const char *new_name);

/* Only as much of `data` is read as the head has room for. */
void disk_append(struct inode *file, const void *data, uint64_t size);

/* Keeps all of the bytes. A power cut may leave any part of those that are not stored. */
void disk_append_text(struct inode *file, const void *data, uint64_t size, unsigned writer);

void disk_fsync(struct inode *inode);
void disk_syncfs(void);
void disk_store_all(void);

/* What this writer has not yet had stored is lost. NULL stands for all its files. */
void disk_fail_sync(struct inode *file, unsigned writer);

/* Whether no cut can take its names, or those of the folders above it; and also not its bytes. */
bool disk_names_are_safe(const struct inode *inode);
bool disk_is_safe(const struct inode *inode);

/* Whether a cut could bring back a name that has left the folder. */
bool disk_may_refill(const struct inode *folder);

/* How many bytes of its text no cut can take. */
uint64_t disk_safe_size(const struct inode *file);

void disk_cut_power(void);

/* Calls `visit` for each file that can be reached from the folder, which may be NULL. */
void disk_each_file(struct inode *folder, void (*visit)(struct inode *folder, struct entry *entry));

#endif
