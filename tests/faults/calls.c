/* Puts the rules in front of every file-system call that the daemon makes on its spool, and of the
 * start of each thread, whose path is "thread". The exit handlers are the call "exit". */
#include "rules.h"

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/inotify.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

/* The body of a replacement, which returns `failure` with an error. */
#define FORWARD(name, failure, fd, entry, ...)                                  \
    static void *_Atomic found;                                                 \
    if (!found)                                                                 \
        found = dlsym(RTLD_NEXT, #name);                                        \
    __typeof__(name) *real;                                                     \
    *(void **)&real = found;                                                    \
    struct fate fate = rules_consult(#name, fd, entry);                         \
    __typeof__(real(__VA_ARGS__)) result = fate.called ? real(__VA_ARGS__) : 0; \
    errno = fate.error ? fate.error : errno;                                    \
    return fate.error ? (failure) : result

/* The daemon's choice of syncs must not hang on what else the machine is doing. */
static int open_meminfo(void)
{
    const char *kibibytes = getenv("FAULTS_DIRTY");
    int file = memfd_create("meminfo", MFD_CLOEXEC);
    dprintf(file, "MemTotal: 1 kB\nDirty: %s kB\nWriteback: 0 kB\n", kibibytes ? kibibytes : "0");
    return file;
}

REPLACE(int, openat64, (int folder, const char *name, int flags, ...))
{
    va_list rest;
    va_start(rest, flags);
    mode_t mode = flags & O_CREAT ? va_arg(rest, mode_t) : 0;
    va_end(rest);
    if (strcmp(name, "/proc/meminfo") == 0)
        return open_meminfo();
    FORWARD(openat64, -1, folder, name, folder, name, flags, mode);
}

REPLACE(int, fcntl64, (int fd, int command, ...))
{
    va_list rest;
    va_start(rest, command);
    void *argument = va_arg(rest, void *); /* As the C library reads it, whatever the command. */
    va_end(rest);
    FORWARD(fcntl64, -1, fd, NULL, fd, command, argument);
}

REPLACE(int, close, (int fd))
{
    FORWARD(close, -1, fd, NULL, fd);
}

REPLACE(ssize_t, pread64, (int fd, void *data, size_t size, off64_t offset))
{
    FORWARD(pread64, -1, fd, NULL, fd, data, size, offset);
}

REPLACE(ssize_t, write, (int fd, const void *data, size_t size))
{
    FORWARD(write, -1, fd, NULL, fd, data, size);
}

/* libuv's signal handler writes, and dlsym() can deadlock in a signal handler. */
__attribute__((constructor)) static void find_write_early(void)
{
    replaced_write(-1, "", 0);
}

REPLACE(int, fsync, (int fd))
{
    FORWARD(fsync, -1, fd, NULL, fd);
}

REPLACE(int, sync_file_range, (int fd, off_t offset, off_t size, unsigned flags))
{
    FORWARD(sync_file_range, -1, fd, NULL, fd, offset, size, flags);
}

REPLACE(int, syncfs, (int fd))
{
    FORWARD(syncfs, -1, fd, NULL, fd);
}

REPLACE(int, fstat64, (int fd, struct stat64 *status))
{
    FORWARD(fstat64, -1, fd, NULL, fd, status);
}

REPLACE(int, fstatat64, (int folder, const char *name, struct stat64 *status, int flags))
{
    FORWARD(fstatat64, -1, folder, name, folder, name, status, flags);
}

REPLACE(int, fstatfs64, (int fd, struct statfs64 *status))
{
    FORWARD(fstatfs64, -1, fd, NULL, fd, status);
}

REPLACE(int, fchmod, (int fd, mode_t mode))
{
    FORWARD(fchmod, -1, fd, NULL, fd, mode);
}

REPLACE(int, futimens, (int fd, const struct timespec times[2]))
{
    FORWARD(futimens, -1, fd, NULL, fd, times);
}

REPLACE(int, mkdir, (const char *path, mode_t mode))
{
    FORWARD(mkdir, -1, -1, path, path, mode);
}

REPLACE(int, mkdirat, (int folder, const char *name, mode_t mode))
{
    FORWARD(mkdirat, -1, folder, name, folder, name, mode);
}

REPLACE(int, renameat, (int folder, const char *name, int to_folder, const char *to))
{
    FORWARD(renameat, -1, folder, name, folder, name, to_folder, to);
}

REPLACE(int, renameat2,
        (int folder, const char *name, int to_folder, const char *to, unsigned flags))
{
    FORWARD(renameat2, -1, folder, name, folder, name, to_folder, to, flags);
}

REPLACE(int, linkat, (int folder, const char *name, int to_folder, const char *to, int flags))
{
    FORWARD(linkat, -1, folder, name, folder, name, to_folder, to, flags);
}

REPLACE(int, unlinkat, (int folder, const char *name, int flags))
{
    FORWARD(unlinkat, -1, folder, name, folder, name, flags);
}

REPLACE(DIR *, fdopendir, (int fd))
{
    FORWARD(fdopendir, NULL, fd, NULL, fd);
}

REPLACE(struct dirent64 *, readdir64, (DIR * stream))
{
    FORWARD(readdir64, NULL, dirfd(stream), NULL, stream);
}

REPLACE(int, inotify_init1, (int flags))
{
    FORWARD(inotify_init1, -1, -1, NULL, flags);
}

REPLACE(int, inotify_add_watch, (int fd, const char *path, uint32_t mask))
{
    FORWARD(inotify_add_watch, -1, -1, path, fd, path, mask);
}

REPLACE(int, pthread_create,
        (pthread_t * thread, const pthread_attr_t *attributes, void *(*run)(void *),
         void *argument))
{
    FORWARD(pthread_create, errno, -1, "thread", thread, attributes, run, argument);
}

__attribute__((destructor)) static void at_exit(void)
{
    rules_consult("exit", -1, "handlers");
}
