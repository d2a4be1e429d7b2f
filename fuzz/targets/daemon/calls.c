#include "calls.h"

#include "configs.h"
#include "disk.h"
#include "ledger.h"
#include "lines.h"
#include "spool/dirty.h"
#include "story.h"

#include <errno.h>
#include <linux/magic.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#define FIRST_FD 2000000000 /* Beyond any real one. */
#define MAX_FDS 256

struct calls calls;

static struct descriptor {
    struct inode *inode;
    bool leased;
    bool has_error; /* A sync has failed while it was open, and its own next one will say so. */
    struct entry *next_entry;
} descriptors[MAX_FDS];
static unsigned open_count;

void calls_reset(void)
{
    calls = (struct calls){.error = EIO};
    if (open_count > 0)
        memset(descriptors, 0, sizeof descriptors);
    open_count = 0;
}

unsigned calls_open_count(void)
{
    return open_count;
}

static struct descriptor *descriptor(int fd)
{
    REQUIRE(fd >= FIRST_FD && fd - FIRST_FD < MAX_FDS && descriptors[fd - FIRST_FD].inode,
            "the daemon uses a descriptor that is not open");
    return &descriptors[fd - FIRST_FD];
}

/* The spool passes a failure on as a negative descriptor, at times as far as the kernel. */
struct inode *calls_inode(int fd)
{
    return fd < 0 ? NULL : descriptor(fd)->inode;
}

static int fail(int error)
{
    errno = error;
    return -1;
}

int sim_unsupported(void)
{
    return fail(ENOSYS);
}

int sim_lock(int change)
{
    calls.locks += (unsigned)change;
    return 0;
}

static enum mishap meet(enum call_kind kind, const char *call)
{
    enum mishap mishap = MISHAP_NONE;
    if (!calls.dead && calls.countdown > 0 &&
        (calls.counted == CALL_ANY || calls.counted == kind) && --calls.countdown == 0) {
        TELL("before the daemon's next %s:", call);
        mishap = calls.interrupt();
    }
    calls.failures += mishap != MISHAP_NONE;
    return calls.dead ? MISHAP_FAILURE : mishap;
}

/* Begins each call. */
#define MAY_FAIL(kind, fd)                     \
    if (meet(kind, __func__ + strlen("sim_"))) \
        return fail(calls.error);              \
    if ((fd) < 0)                              \
    return fail(EBADF)

static int refuse_writing(const struct inode *folder)
{
    int error = calls.full ? ENOSPC : folder && folder == calls.broken_folder ? EIO : 0;
    calls.failures += error != 0;
    return error ? fail(error) : 0;
}

int calls_open_freely(struct inode *inode)
{
    int fd = 0;
    while (fd < MAX_FDS && descriptors[fd].inode)
        fd++;
    REQUIRE(fd < MAX_FDS, "the daemon has too many descriptors open");
    descriptors[fd] = (struct descriptor){.inode = inode};
    open_count++;
    return FIRST_FD + fd;
}

static void drop_lease(struct descriptor *file)
{
    file->inode->leases -= file->leased;
    file->inode->lease_broken &= file->inode->leases > 0;
    file->leased = false;
}

void calls_close_freely(int fd)
{
    drop_lease(descriptor(fd));
    descriptor(fd)->inode = NULL;
    open_count--;
}

int sim_open(const char *path, int flags, ...)
{
    (void)flags;
    MAY_FAIL(CALL_ANY, 0);
    return disk_walk(path) ? calls_open_freely(disk_walk(path)) : fail(ENOENT);
}

static int create(struct inode *folder, const char *name, mode_t mode)
{
    if (refuse_writing(folder))
        return -1;
    TELL("    the daemon makes %s", disk_path(folder, name));
    struct inode *inode = disk_create(folder, name, mode);
    inode->writer = calls.batch;
    ledger_on_create(inode);
    return 0;
}

int sim_openat(int folder, const char *name, int flags, ...)
{
    MAY_FAIL(flags & O_CREAT ? CALL_WRITE : CALL_ANY, folder);
    struct inode *parent = calls_inode(folder);
    struct inode *inode = strcmp(name, ".") == 0    ? parent
                          : strcmp(name, "..") == 0 ? parent->folder
                                                    : disk_find(parent, name);
    if (!inode && !(flags & O_CREAT))
        return fail(ENOENT);
    if (!inode)
        return create(parent, name, S_IFREG | 0640) ? -1
                                                    : calls_open_freely(disk_find(parent, name));
    if (flags & O_EXCL)
        return fail(EEXIST);
    if (S_ISLNK(inode->mode)) {
        REQUIRE(flags & O_NOFOLLOW, "the daemon follows a link");
        return fail(ELOOP);
    }
    if ((flags & O_DIRECTORY) && !S_ISDIR(inode->mode))
        return fail(ENOTDIR);
    REQUIRE(inode->writer || (flags & O_ACCMODE) == O_RDONLY, "the daemon writes to a user's file");
    if (flags & O_TRUNC) {
        inode->content = (struct content){0};
        inode->dropped = false;
    }
    ledger_on_open(inode);
    calls.failures += S_ISDIR(inode->mode) && !(inode->mode & S_IRUSR);
    return inode->mode & S_IRUSR ? calls_open_freely(inode) : fail(EACCES);
}

int sim_close(int fd)
{
    calls_close_freely(fd);
    return 0;
}

int sim_fcntl(int fd, int command, ...)
{
    va_list rest;
    va_start(rest, command);
    bool unlocking = command == F_SETLEASE && va_arg(rest, int) == F_UNLCK;
    va_end(rest);
    struct descriptor *file = descriptor(fd);
    if (command == F_DUPFD_CLOEXEC) {
        MAY_FAIL(CALL_ANY, fd);
        return calls_open_freely(file->inode);
    }
    if (command == F_GETLEASE)
        return file->leased && !file->inode->lease_broken ? F_RDLCK : F_UNLCK;
    if (command != F_SETLEASE)
        return 0;
    drop_lease(file);
    if (!unlocking && (!calls.has_leases || file->inode->writers > 0))
        return fail(calls.has_leases ? EAGAIN : EACCES);
    file->leased = !unlocking;
    file->inode->leases += file->leased;
    return 0;
}

ssize_t sim_pread(int fd, void *data, size_t size, off_t offset)
{
    MAY_FAIL(CALL_ANY, fd);
    ledger_on_read(calls_inode(fd));
    const struct content *content = &calls_inode(fd)->content;
    size_t start = (size_t)offset, left = start < content->size ? content->size - start : 0;
    size = size < left ? size : left;
    memset(data, 0, size);
    if (calls_inode(fd)->text && size > 0)
        memcpy(data, calls_inode(fd)->text + start, size);
    else if (start < DISK_HEAD)
        memcpy(data, content->head + start, size < DISK_HEAD - start ? size : DISK_HEAD - start);
    return (ssize_t)size;
}

ssize_t sim_write(int fd, const void *data, size_t size)
{
    MAY_FAIL(CALL_WRITE, fd);
    if (refuse_writing(calls_inode(fd)->folder))
        return -1;
    if (disk_is_in(calls_inode(fd), disk_walk(SPOOL_PATH "/work/history")))
        disk_append_text(calls_inode(fd), data, size, calls.batch);
    else
        disk_append(calls_inode(fd), data, size);
    return (ssize_t)size;
}

/* `inode` is NULL for the whole disk. As in Linux, a failure is told once to each descriptor that
 * was open at the time, and never to one that is opened later. */
static int sync_inode(struct descriptor *through, struct inode *inode, const char *call)
{
    if (meet(CALL_SYNC, call)) {
        if (!calls.dead)
            disk_fail_sync(inode, calls.batch);
        for (struct descriptor *other = descriptors; !inode && other < descriptors + MAX_FDS;
             other++)
            other->has_error = other != through;
        return fail(EIO);
    }
    if (through->has_error && (!inode || S_ISREG(inode->mode))) {
        through->has_error = false;
        return fail(EIO);
    }
    TELL("    the daemon syncs %s", inode ? disk_path(inode->folder, inode->name) : "the disk");
    if (inode)
        disk_fsync(inode);
    else
        disk_syncfs();
    return 0;
}

int sim_fsync(int fd)
{
    return sync_inode(descriptor(fd), descriptor(fd)->inode, "fsync");
}

int sim_syncfs(int fd)
{
    return sync_inode(descriptor(fd), NULL, "syncfs");
}

/* Another program comes and goes. */
uint64_t dirty_bytes(void)
{
    return calls.batch % 3 == 0 ? UINT64_MAX : 0;
}

static struct timespec timespec_of(int64_t nanoseconds)
{
    return (struct timespec){nanoseconds / 1000000000, nanoseconds % 1000000000};
}

struct stat calls_status(const struct inode *inode)
{
    return (struct stat){.st_ino = inode->number,
                         .st_mode = inode->mode,
                         .st_nlink = inode->links,
                         .st_size = (off_t)inode->content.size,
                         .st_atim = inode->accessed,
                         .st_mtim = timespec_of(inode->content.modified),
                         .st_ctim = timespec_of(inode->changed)};
}

int sim_fstat(int fd, struct stat *status)
{
    MAY_FAIL(CALL_ANY, fd);
    *status = calls_status(calls_inode(fd));
    return 0;
}

int sim_fstatat(int folder, const char *name, struct stat *status, int flags)
{
    MAY_FAIL(CALL_ANY, folder);
    REQUIRE(flags & AT_SYMLINK_NOFOLLOW, "the daemon follows a link");
    struct inode *inode = disk_find(calls_inode(folder), name);
    if (!inode)
        return fail(ENOENT);
    ledger_on_stat(inode);
    *status = calls_status(inode);
    return 0;
}

int sim_fstatfs(int fd, struct statfs *status)
{
    static const long types[DISK_KIND_COUNT] = {EXT4_SUPER_MAGIC, BTRFS_SUPER_MAGIC, 1,
                                                FUSE_SUPER_MAGIC};
    MAY_FAIL(CALL_ANY, fd);
    *status = (struct statfs){.f_type = types[disk.kind], .f_frsize = 4096, .f_blocks = 1 << 30};
    calls.failures += calls.full;
    status->f_bfree = status->f_bavail = calls.full ? 0 : status->f_blocks;
    return 0;
}

int sim_access(const char *path, int mode)
{
    (void)mode;
    MAY_FAIL(CALL_ANY, 0);
    return disk_walk(path) ? 0 : fail(ENOENT);
}

int sim_fchmod(int fd, mode_t mode)
{
    MAY_FAIL(CALL_ANY, fd);
    calls_inode(fd)->mode = (calls_inode(fd)->mode & S_IFMT) | mode;
    return 0;
}

int sim_futimens(int fd, const struct timespec times[2])
{
    MAY_FAIL(CALL_ANY, fd);
    calls_inode(fd)->content.modified = stamp_time(times[1]);
    return 0;
}

/* Only a client calls it, to mark a file. */
int sim_utimensat(int folder, const char *name, const struct timespec times[2], int flags)
{
    (void)flags;
    disk_find(calls_inode(folder), name)->accessed = times[0];
    return 0;
}

/* The spool lies in the top folder. */
int sim_mkdir(const char *path, mode_t mode)
{
    MAY_FAIL(CALL_WRITE, 0);
    return create(disk.top, basename(path), S_IFDIR | mode);
}

int sim_mkdirat(int folder, const char *name, mode_t mode)
{
    MAY_FAIL(CALL_WRITE, folder);
    struct inode *parent = calls_inode(folder);
    return disk_find(parent, name) ? fail(EEXIST) : create(parent, name, S_IFDIR | mode);
}

int sim_renameat2(int folder, const char *name, int to, const char *new_name, unsigned flags)
{
    if (flags && !calls.has_noreplace)
        return fail(EINVAL);
    enum mishap mishap = meet(CALL_RENAME, "rename");
    if (mishap == MISHAP_FAILURE)
        return fail(EIO);
    struct inode *source = calls_inode(folder), *target = calls_inode(to);
    struct inode *inode = disk_find(source, name), *replaced = disk_find(target, new_name);
    if (!inode || (replaced && flags))
        return fail(inode ? EEXIST : ENOENT);
    if (calls.full && choose(2))
        return refuse_writing(target);
    if (calls.full)
        lines_allow_repeats(); /* It has had luck. */
    TELL("    the daemon renames %s to %s", disk_path(source, name), disk_path(target, new_name));
    ledger_on_rename(inode, source, name, target, new_name);
    disk_rename(source, name, target, new_name);
    return mishap ? fail(EIO) : 0;
}

/* The daemon links only a program's result, by its name in /proc/self/fd/. */
int sim_linkat(int folder, const char *name, int to, const char *new_name, int flags)
{
    (void)folder, (void)flags;
    MAY_FAIL(CALL_WRITE, to);
    struct inode *file = calls_inode((int)strtol(basename(name), NULL, 10)),
                 *target = calls_inode(to);
    if (refuse_writing(target))
        return -1;
    if (disk_find(target, new_name))
        return fail(EEXIST);
    TELL("    the daemon links %s", disk_path(target, new_name));
    file->writer = calls.batch;
    disk_link(file, target, new_name);
    ledger_on_create(file);
    return 0;
}

int sim_unlinkat(int folder, const char *name, int flags)
{
    (void)flags;
    MAY_FAIL(CALL_ANY, folder);
    struct inode *parent = calls_inode(folder), *inode = disk_find(parent, name);
    if (!inode)
        return fail(ENOENT);
    if (inode->entries)
        return fail(ENOTEMPTY);
    TELL("    the daemon removes %s", disk_path(parent, name));
    ledger_on_unlink(inode, parent);
    disk_unlink(parent, name);
    return 0;
}

ssize_t sim_readlinkat(int folder, const char *name, char *text, size_t size)
{
    MAY_FAIL(CALL_ANY, folder);
    const struct inode *inode = disk_find(calls_inode(folder), name);
    if (!inode)
        return fail(ENOENT);
    size = inode->content.size < size ? inode->content.size : size;
    memcpy(text, inode->text, size);
    return (ssize_t)size;
}

DIR *sim_fdopendir(int fd)
{
    if (meet(CALL_ANY, "fdopendir")) {
        errno = EIO;
        return NULL;
    }
    descriptor(fd)->next_entry = calls_inode(fd)->entries;
    return (DIR *)(void *)descriptor(fd);
}

/* As with a real one, a name that is added or removed meanwhile may or may not be listed. */
struct dirent *sim_readdir(DIR *stream)
{
    static struct dirent found;
    struct descriptor *folder = (void *)stream;
    if (meet(CALL_ANY, "readdir")) {
        errno = EIO;
        return NULL;
    }
    const struct entry *entry = folder->next_entry;
    errno = 0;
    if (!entry)
        return NULL;
    folder->next_entry = entry->next;
    found.d_ino = entry->inode->number;
    found.d_type = (unsigned char)IFTODT(entry->inode->mode);
    memcpy(found.d_name, entry->name, strlen(entry->name) + 1);
    return &found;
}

int sim_closedir(DIR *stream)
{
    return sim_close(FIRST_FD + (int)((struct descriptor *)(void *)stream - descriptors));
}

int sim_clock_gettime(clockid_t clock, struct timespec *time)
{
    (void)clock;
    *time = timespec_of(wall_clock());
    return 0;
}
