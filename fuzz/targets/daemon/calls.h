/* The daemon's system calls, on the simulated disk. Any of them may be made to fail, and anything
 * may happen just before one. */
#ifndef DAEMON_CALLS_H
#define DAEMON_CALLS_H

#include <dirent.h>
#include <fcntl.h>
#include <pthread.h>
#include <pwd.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/vfs.h>
#include <sys/xattr.h>
#include <time.h>
#include <unistd.h>

enum call_kind { CALL_ANY, CALL_SYNC, CALL_RENAME, CALL_WRITE, CALL_KIND_COUNT };

enum mishap {
    MISHAP_NONE,
    MISHAP_FAILURE,
    MISHAP_FALSE_FAILURE, /* A rename is made all the same, as on a network mount. */
};

extern struct calls {
    bool has_leases, has_noreplace, full;
    struct inode *broken_folder; /* Nothing can be written there. */
    bool dead;                   /* The daemon is, so its calls do nothing. */
    int error;                   /* Of a call that is made to fail. */
    unsigned failures;           /* How many have been made to fail. */
    unsigned batch;              /* The one that is running, counted from 1. */
    unsigned locks;              /* How many mutexes the daemon holds. */
    /* `interrupt` is called before the call of that kind that brings the count down to 0. */
    unsigned countdown;
    enum call_kind counted;
    enum mishap (*interrupt)(void);
} calls;

void calls_reset(void);
unsigned calls_open_count(void);
struct inode *calls_inode(int fd);

int sim_open(const char *path, int flags, ...);
int sim_openat(int folder, const char *name, int flags, ...);
int sim_close(int fd);
int sim_fcntl(int fd, int command, ...);
ssize_t sim_pread(int fd, void *data, size_t size, off_t offset);
ssize_t sim_write(int fd, const void *data, size_t size);
int sim_fsync(int fd);
int sim_syncfs(int fd);
int sim_fstat(int fd, struct stat *status);
int sim_fstatat(int folder, const char *name, struct stat *status, int flags);
int sim_fstatfs(int fd, struct statfs *status);
int sim_access(const char *path, int mode);
int sim_fchmod(int fd, mode_t mode);
int sim_futimens(int fd, const struct timespec times[2]);
int sim_utimensat(int folder, const char *name, const struct timespec times[2], int flags);
int sim_mkdir(const char *path, mode_t mode);
int sim_mkdirat(int folder, const char *name, mode_t mode);
int sim_renameat2(int folder, const char *name, int to, const char *new_name, unsigned flags);
int sim_linkat(int folder, const char *name, int to, const char *new_name, int flags);
int sim_unlinkat(int folder, const char *name, int flags);
ssize_t sim_readlinkat(int folder, const char *name, char *text, size_t size);
DIR *sim_fdopendir(int fd);
struct dirent *sim_readdir(DIR *stream);
int sim_closedir(DIR *stream);
int sim_clock_gettime(clockid_t clock, struct timespec *time);
int sim_lock(int change);
int sim_unsupported(void);

/* For those who are not the daemon: nothing fails, and nothing is counted. */
struct stat calls_status(const struct inode *inode);
int calls_open_freely(struct inode *inode);
void calls_close_freely(int fd);

#endif
