/* Comes before each source of the spool, and sends its system calls to calls.c. A call that is
 * missing here reaches the kernel with a descriptor that is none, and fails. */
#ifndef DAEMON_REDIRECT_H
#define DAEMON_REDIRECT_H

#include "calls.h"

#include <spoold/plugin.h> /* It calls a member named write. */

#undef pread /* A macro, where clang fortifies it. */

#define open sim_open
#define openat sim_openat
#define close sim_close
#define fcntl sim_fcntl
#define pread sim_pread
#define write(...) sim_write(__VA_ARGS__)
#define fsync sim_fsync
#define sync_file_range(fd, offset, size, flags) ((void)(fd))
#define readlinkat sim_readlinkat
#define syncfs sim_syncfs
#define fstat sim_fstat
#define fstatat sim_fstatat
#define fstatfs sim_fstatfs
#define access sim_access
#define fchmod sim_fchmod
#define futimens sim_futimens
#define utimensat sim_utimensat
#define mkdir sim_mkdir
#define mkdirat sim_mkdirat
#define renameat(...) sim_renameat2(__VA_ARGS__, 0)
#define renameat2 sim_renameat2
#define linkat sim_linkat
#define unlinkat sim_unlinkat
#define fdopendir sim_fdopendir
#define readdir sim_readdir
#define closedir sim_closedir
#define clock_gettime sim_clock_gettime
#define time(pointer) (sim_time())
#define geteuid() ((uid_t)0)
#define pthread_mutex_lock(mutex) ((void)(mutex), sim_lock(1))
#define pthread_mutex_unlock(mutex) ((void)(mutex), sim_lock(-1))

/* Owners, ACLs and mounts are not simulated. */
#define fgetxattr(fd, name, value, size) ((void)(fd), (void)(value), sim_unsupported())
#define statx(folder, name, flags, mask, status) \
    ((void)(folder), (void)(name), *(status) = (struct statx){0}, sim_unsupported())
#define getpwuid_r(user, entry, room, size, found) \
    ((void)(user), (void)(entry), (void)(room), *(found) = NULL, sim_unsupported())

static inline time_t sim_time(void)
{
    struct timespec now;
    sim_clock_gettime(CLOCK_REALTIME, &now);
    return now.tv_sec;
}

#endif
