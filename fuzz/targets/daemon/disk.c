#include "disk.h"

#include "story.h"

#include <stdio.h>
#include <string.h>

#define MAX_INODES 2048
#define MAX_CHANGES 4096

/* A change of names that a cut may undo. Without `from` it adds a name, and without `to` it removes
 * one. */
struct change {
    struct inode *inode, *from, *to, *replaced;
    const char *name, *new_name;
    bool stored, new_name_stored, from_synced, to_synced;
};

struct append {
    struct append *earlier;
    uint64_t start, end;
    unsigned writer;
};

struct disk disk;

/* All of a lifetime's memory is here, and is given up at once. */
static struct {
    struct inode inodes[MAX_INODES];
    struct change changes[MAX_CHANGES];
    size_t inode_count, change_count, used;
    _Alignas(struct entry) char arena[1 << 24];
} memory;

static void *allocate(size_t size)
{
    size = (size + 7) / 8 * 8;
    REQUIRE(memory.used + size <= sizeof memory.arena, "the daemon changes names without end");
    memory.used += size;
    return memory.arena + memory.used - size;
}

static const char *keep_name(const char *name)
{
    size_t size = strlen(name) + 1;
    return memcpy(allocate(size), name, size);
}

static struct inode *new_inode(mode_t mode)
{
    REQUIRE(memory.inode_count < MAX_INODES, "the daemon makes files without end");
    struct inode *inode = &memory.inodes[memory.inode_count++];
    *inode = (struct inode){.number = memory.inode_count, .mode = mode, .changed = wall_clock()};
    inode->stored.modified = inode->content.modified = inode->changed;
    return inode;
}

void disk_reset(enum disk_kind kind)
{
    memory.inode_count = memory.change_count = memory.used = 0;
    disk = (struct disk){.kind = kind};
    disk.top = new_inode(S_IFDIR | 0755);
    disk.outside = disk_create(disk.top, "outside", S_IFDIR | 0755);
    memory.change_count = 0;
}

struct inode *disk_find(const struct inode *folder, const char *name)
{
    for (const struct entry *entry = folder ? folder->entries : NULL; entry; entry = entry->next)
        if (entry->name[0] == name[0] && strcmp(entry->name, name) == 0)
            return entry->inode;
    return NULL;
}

struct inode *disk_walk(const char *path)
{
    struct inode *inode = disk.top;
    for (char name[NAME_MAX + 1]; *(path += strspn(path, "/")); path += strlen(name)) {
        *(char *)mempcpy(name, path, strcspn(path, "/")) = '\0';
        inode = disk_find(inode, name);
    }
    return inode;
}

static void add_path(char *to, size_t room, const struct inode *folder, const char *name)
{
    if (folder && folder != disk.top)
        add_path(to, room, folder->folder, folder->name);
    snprintf(to + strlen(to), room - strlen(to), "%s%.40s", to[0] ? "/" : "", name ? name : "");
}

const char *disk_path(const struct inode *folder, const char *name)
{
    static char paths[2][256];
    static unsigned turn;
    char *path = paths[turn++ % 2];
    path[0] = '\0';
    add_path(path, sizeof paths[0], folder, name);
    return path;
}

bool disk_is_in(const struct inode *inode, const struct inode *folder)
{
    while (inode && inode != folder)
        inode = inode->folder;
    return inode != NULL;
}

static void add_name(struct inode *inode, struct inode *folder, const char *name)
{
    PROMISE(folder, "a name is added to no folder");
    struct entry *entry = allocate(sizeof *entry);
    *entry = (struct entry){folder->entries, name, inode};
    folder->entries = entry;
    inode->links++;
    inode->folder = folder;
    inode->name = name;
}

static void remove_name(struct inode *folder, const char *name)
{
    struct entry **link = &folder->entries;
    while (strcmp((*link)->name, name) != 0)
        link = &(*link)->next;
    struct inode *inode = (*link)->inode;
    *link = (*link)->next;
    inode->links--;
    if (inode->folder == folder && strcmp(inode->name, name) == 0)
        inode->folder = NULL;
}

/* Does nothing if an earlier change that it depends on has been lost. */
static void apply(const struct change *change)
{
    struct inode *there = change->to ? disk_find(change->to, change->new_name) : NULL;
    if ((change->from && disk_find(change->from, change->name) != change->inode) ||
        (there && there != change->replaced))
        return;
    if (change->from)
        remove_name(change->from, change->name);
    if (there)
        remove_name(change->to, change->new_name);
    if (change->to)
        add_name(change->inode, change->to, change->new_name);
}

static void undo(const struct change *change)
{
    if (change->to)
        remove_name(change->to, change->new_name);
    if (change->replaced)
        add_name(change->replaced, change->to, change->new_name);
    if (change->from)
        add_name(change->inode, change->from, change->name);
}

static void make_change(struct inode *inode, struct inode *from, const char *name, struct inode *to,
                        const char *new_name)
{
    REQUIRE(memory.change_count < MAX_CHANGES, "the daemon changes names without a sync or an end");
    struct change *change = &memory.changes[memory.change_count++];
    *change = (struct change){.inode = inode,
                              .from = from,
                              .to = to,
                              .replaced = to ? disk_find(to, new_name) : NULL,
                              .name = from ? keep_name(name) : NULL,
                              .new_name = to ? keep_name(new_name) : NULL};
    apply(change);
    inode->changed = wall_clock();
    if (to && disk.event)
        disk.event(to, change->new_name, from ? FILE_RENAMED : FILE_CREATED);
}

struct inode *disk_create(struct inode *folder, const char *name, mode_t mode)
{
    struct inode *inode = new_inode(mode);
    disk_link(inode, folder, name);
    return inode;
}

struct inode *disk_create_nameless(void)
{
    return new_inode(S_IFREG | 0640);
}

void disk_link(struct inode *inode, struct inode *folder, const char *name)
{
    make_change(inode, NULL, NULL, folder, name);
}

void disk_unlink(struct inode *folder, const char *name)
{
    make_change(disk_find(folder, name), folder, name, NULL, NULL);
}

void disk_rename(struct inode *from, const char *name, struct inode *to, const char *new_name)
{
    make_change(disk_find(from, name), from, name, to, new_name);
}

void disk_append(struct inode *file, const void *data, uint64_t size)
{
    struct content *content = &file->content;
    uint64_t room = content->size < DISK_HEAD ? DISK_HEAD - content->size : 0;
    if (room > 0)
        memcpy(content->head + content->size, data, size < room ? size : room);
    content->size += size;
    content->modified = file->changed = wall_clock() + (int64_t)file->number; /* No two alike. */
    file->dirty = true;
}

void disk_append_text(struct inode *file, const void *data, uint64_t size, unsigned writer)
{
    uint64_t start = file->content.size;
    if (start + size > file->text_room) {
        char *text = allocate(file->text_room = 2 * (start + size));
        file->text = start > 0 ? memcpy(text, file->text, start) : text;
    }
    memcpy(file->text + start, data, size);
    struct append *append = allocate(sizeof *append);
    *append = (struct append){file->appends, start, start + size, writer};
    file->appends = append;
    disk_append(file, data, size);
}

static bool depends_on(const struct change *change, const struct change *earlier)
{
    return change->inode == earlier->inode || change->replaced == earlier->inode ||
           (disk.kind == DISK_BTRFS && disk_is_in(change->to, earlier->inode)) ||
           (change->to && change->to == earlier->from &&
            strcmp(change->new_name, earlier->name) == 0);
}

/* Stores the changes that the stored ones depend on, and forgets those that are now beyond doubt.
 */
static void close_changes(void)
{
    bool later_stored = false;
    for (struct change *change = memory.changes + memory.change_count; change-- > memory.changes;) {
        change->stored |= later_stored && disk.kind == DISK_JOURNALLED;
        later_stored |= change->stored;
        if (disk.kind == DISK_JOURNALLED || !(change->stored || change->new_name_stored))
            continue;
        for (struct change *earlier = memory.changes; earlier < change; earlier++)
            earlier->stored |= !earlier->stored && depends_on(change, earlier);
    }
    size_t safe = 0;
    while (safe < memory.change_count && memory.changes[safe].stored)
        safe++;
    memory.change_count -= safe;
    memmove(memory.changes, memory.changes + safe, memory.change_count * sizeof(struct change));
}

static void store_bytes(struct inode *file)
{
    if (file->dirty && !file->dropped) {
        file->stored = file->content;
        file->dirty = false;
    }
}

void disk_fsync(struct inode *inode)
{
    bool grows = inode->text && inode->dirty;
    store_bytes(inode);
    for (struct change *change = memory.changes; change < memory.changes + memory.change_count;
         change++) {
        change->from_synced |= change->from == inode;
        change->to_synced |= change->to == inode;
        if (disk.kind == DISK_JOURNALLED)
            change->stored |=
                grows || change->from_synced || change->to_synced || change->inode == inode;
        else if (disk.kind == DISK_BTRFS && change->from == change->to)
            change->stored |= change->to_synced;
        else if (disk.kind == DISK_BTRFS)
            change->new_name_stored |= change->to_synced;
        else if (disk.kind == DISK_FSYNC_ONLY)
            change->stored |=
                (!change->from || change->from_synced) && (!change->to || change->to_synced);
    }
    close_changes();
}

void disk_store_all(void)
{
    for (size_t i = 0; i < memory.inode_count; i++)
        store_bytes(&memory.inodes[i]);
    memory.change_count = 0;
}

void disk_syncfs(void)
{
    if (disk.kind != DISK_FSYNC_ONLY)
        disk_store_all();
}

/* They leave a hole, and what is appended later can be stored. */
static void drop_appends(const struct inode *file, unsigned writer)
{
    for (const struct append *append = file->appends; append && append->start >= file->stored.size;
         append = append->earlier)
        if (append->writer == writer && append->end <= file->content.size)
            memset(file->text + append->start, 0, append->end - append->start);
}

void disk_fail_sync(struct inode *file, unsigned writer)
{
    for (struct inode *inode = memory.inodes; inode < memory.inodes + memory.inode_count; inode++) {
        if (file && inode != file)
            continue;
        drop_appends(inode, writer);
        inode->dropped |= inode->dirty && inode->writer == writer && !inode->text;
    }
}

bool disk_names_are_safe(const struct inode *inode)
{
    for (size_t i = 0; i < memory.change_count; i++)
        if (!memory.changes[i].stored && disk_is_in(inode, memory.changes[i].inode))
            return false;
    return true;
}

bool disk_may_refill(const struct inode *folder)
{
    for (size_t i = 0; i < memory.change_count; i++)
        if (!memory.changes[i].stored && memory.changes[i].from == folder && memory.changes[i].to)
            return true;
    return false;
}

bool disk_is_safe(const struct inode *inode)
{
    return !inode->dirty && disk_names_are_safe(inode);
}

uint64_t disk_safe_size(const struct inode *file)
{
    return disk_names_are_safe(file) ? file->stored.size : 0;
}

/* A journal holds a file's new size in order with the names, so `may_grow` is false if it has lost
 * any of those. */
static void lose_bytes(struct inode *file, bool may_grow)
{
    if (file->text && file->dirty && may_grow)
        file->stored.size += (file->content.size - file->stored.size) * choose(4) / 3;
    else if (!file->text && file->dirty && !file->dropped && choose(2))
        file->stored = file->content;
    file->content = file->stored;
    file->dirty = file->dropped = file->lease_broken = false;
    file->writers = 0;
}

void disk_cut_power(void)
{
    /* The kernel may have written any of them by itself. */
    for (size_t i = 0; i < memory.change_count; i++)
        memory.changes[i].stored |= !memory.changes[i].stored && choose(4) == 3;
    close_changes();

    bool may_grow = disk.kind != DISK_JOURNALLED || memory.change_count == 0;

    for (size_t i = memory.change_count; i-- > 0;)
        undo(&memory.changes[i]);
    for (struct change *change = memory.changes; change < memory.changes + memory.change_count;
         change++) {
        if (!change->stored)
            TELL("    lost: %s -> %s", change->from ? disk_path(change->from, change->name) : "",
                 change->new_name_stored ? "(but the new name stays)"
                 : change->to            ? disk_path(change->to, change->new_name)
                                         : "");
        if (!change->stored && change->new_name_stored) {
            disk.left_two_names |= change->from != NULL;
            change->from = NULL;
        }
        if (change->stored || change->new_name_stored)
            apply(change);
    }
    memory.change_count = 0;
    for (size_t i = 0; i < memory.inode_count; i++)
        lose_bytes(&memory.inodes[i], may_grow);
}

void disk_each_file(struct inode *folder, void (*visit)(struct inode *folder, struct entry *entry))
{
    for (struct entry *entry = folder ? folder->entries : NULL; entry; entry = entry->next) {
        if (S_ISDIR(entry->inode->mode))
            disk_each_file(entry->inode, visit);
        else
            visit(folder, entry);
    }
}
