#include "worker/proxy.h"

#include "base/io.h"
#include "base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#define NONE (-1)

/* Which argument is what. */
static const struct signature {
    int call;
    enum { MODE, OWNER, LINK_OWNER, TIMES, SIZE } change;
    int fd, path, value, flags;
} signatures[] = {
#ifdef SYS_chmod
    {SYS_chmod, MODE, NONE, 0, 1, NONE},        {SYS_chown, OWNER, NONE, 0, 1, NONE},
    {SYS_lchown, LINK_OWNER, NONE, 0, 1, NONE},
#endif
    {SYS_fchown, OWNER, 0, NONE, 1, NONE},      {SYS_fchownat, OWNER, 0, 1, 2, 4},
    {SYS_fchmod, MODE, 0, NONE, 1, NONE},       {SYS_fchmodat, MODE, 0, 1, 2, NONE},
    {SYS_utimensat, TIMES, 0, 1, 2, 3},         {SYS_truncate, SIZE, NONE, 0, 1, NONE},
};

/* Reads up to the first page that is not there. */
static ssize_t read_memory(const struct seccomp_notif *call, int argument, void *to, size_t size)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): it is an address in another process. */
    const struct iovec remote = {(void *)(uintptr_t)call->data.args[argument], size};
    return process_vm_readv((pid_t)call->pid, &(struct iovec){to, size}, 1, &remote, 1, 0);
}

/* Finds the file as the caller would. Returns a descriptor, or a negative errno. */
static int open_target(const struct seccomp_notif *call, const struct signature *signature)
{
    char given[PATH_MAX + 1] = "", start[64];
    if (signature->path != NONE && call->data.args[signature->path] &&
        read_memory(call, signature->path, given, PATH_MAX) < 0)
        return -errno;

    const char *path = given, self[] = "/proc/self/";
    int from = signature->fd == NONE ? AT_FDCWD : (int)call->data.args[signature->fd];
    if (strncmp(path, self, strlen(self)) == 0) {
        path += strlen(self);
        snprintf(start, sizeof start, "/proc/%u", call->pid);
    } else if (from == AT_FDCWD) {
        snprintf(start, sizeof start, "/proc/%u/cwd", call->pid);
    } else {
        snprintf(start, sizeof start, "/proc/%u/fd/%d", call->pid, from);
    }
    SCOPED_FD base = open(start, O_PATH | O_CLOEXEC);
    if (!path[0])
        return base < 0 ? -EBADF : io_take(&base);
    bool follow = signature->flags == NONE
                      ? signature->change != LINK_OWNER
                      : !(call->data.args[signature->flags] & AT_SYMLINK_NOFOLLOW);
    int fd = openat(base, path, O_PATH | O_CLOEXEC | (follow ? 0 : O_NOFOLLOW));
    return fd < 0 ? -errno : fd;
}

/* Landlock lets no file be linked or moved into these folders, or out of them. Their parent does
 * not count: an earlier job's result may lie there, and /proc leads to it. */
static bool is_in_scratch(int fd, const struct scratch *scratch)
{
    char path[PATH_MAX] = "";
    return readlink(io_path(fd).text, path, sizeof path - 1) > 0 && scratch_contains(scratch, path);
}

/* No owner changes. But for root, cp -a, tar and xz fail unless they may set the one there is. */
static int keep_owner(int fd, uid_t user, gid_t group)
{
    struct stat status;
    if (fstat(fd, &status) == 0 && (user == (uid_t)-1 || user == status.st_uid) &&
        (group == (gid_t)-1 || group == status.st_gid))
        return 0;
    errno = EPERM;
    return -1;
}

/* The descriptor pins the file that was checked, whatever the caller does meanwhile. */
static int change(const struct seccomp_notif *call, const struct signature *signature, int fd)
{
    uint64_t value = call->data.args[signature->value];
    if (signature->change == MODE)
        return chmod(io_path(fd).text, value & ACCESSPERMS);
    if (signature->change == OWNER || signature->change == LINK_OWNER)
        return keep_owner(fd, (uid_t)value, (gid_t)call->data.args[signature->value + 1]);
    if (signature->change == SIZE)
        return truncate(io_path(fd).text, (off_t)value);
    struct timespec times[2] = {{0}};
    if (value && read_memory(call, signature->value, times, sizeof times) < 0)
        return -1;
    return utimensat(AT_FDCWD, io_path(fd).text, value ? times : NULL, 0);
}

int proxy_change(const struct seccomp_notif *call, const struct scratch *scratch)
{
    for (const struct signature *signature = signatures;
         signature < signatures + COUNT_OF(signatures); signature++) {
        if (signature->call != call->data.nr)
            continue;
        SCOPED_FD fd = open_target(call, signature);
        if (fd < 0)
            return fd;
        if (!is_in_scratch(fd, scratch))
            return -EPERM;
        return change(call, signature, fd) == 0 ? 0 : -errno;
    }
    return -ENOSYS;
}

int proxy_open_unnamed(int listener, const struct seccomp_notif *call, int flags,
                       const struct scratch *scratch)
{
    SCOPED_FD file =
        openat(scratch->folders[SCRATCH_HOME], ".",
               O_TMPFILE | O_CLOEXEC | (flags & (O_ACCMODE | O_APPEND | O_EXCL)), 0600);
    struct seccomp_notif_addfd addition = {
        .id = call->id, .srcfd = (uint32_t)file, .newfd_flags = (uint32_t)flags & O_CLOEXEC};
    int fd = file < 0 ? -1 : ioctl(listener, SECCOMP_IOCTL_NOTIF_ADDFD, &addition);
    return fd < 0 ? -errno : fd;
}
