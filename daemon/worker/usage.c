#include "worker/usage.h"

#include "base/io.h"
#include "base/memory.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Files that have been counted, since processes share them. Any beyond these count each time. */
struct counted {
    ino_t inodes[256];
    size_t count;
};

static uint64_t status_field(const char *status, const char *key)
{
    const char *found = strstr(status, key);
    return found ? strtoull(found + strlen(key), NULL, 10) : 0;
}

static void add_status(struct usage *usage, int process)
{
    char text[8192] = "";
    SCOPED_FD fd = openat(process, "status", O_RDONLY | O_CLOEXEC);
    if (fd < 0 || read(fd, text, sizeof text - 1) <= 0)
        return;
    usage->tasks += status_field(text, "\nThreads:");
    usage->memory += (status_field(text, "\nRssAnon:") + status_field(text, "\nRssShmem:") +
                      status_field(text, "\nVmSwap:"))
                     << 10;
}

static bool is_new(struct counted *counted, ino_t inode)
{
    for (size_t i = 0; i < counted->count; i++)
        if (counted->inodes[i] == inode)
            return false;
    if (counted->count < COUNT_OF(counted->inodes))
        counted->inodes[counted->count++] = inode;
    return true;
}

static void add_unlinked(struct usage *usage, int process, struct counted *counted)
{
    int fd = openat(process, "fd", O_RDONLY | O_CLOEXEC);
    DIR *descriptors = fd < 0 ? NULL : fdopendir(fd); /* It fails if the process has just gone. */
    struct stat file;
    for (const struct dirent *entry; descriptors && (entry = readdir(descriptors));)
        if (fstatat(fd, entry->d_name, &file, 0) == 0 && S_ISREG(file.st_mode) &&
            file.st_nlink == 0 && is_new(counted, file.st_ino)) {
            usage->unlinked_files++;
            usage->unlinked_size += (uint64_t)file.st_blocks * S_BLKSIZE;
        }
    if (descriptors)
        closedir(descriptors);
    else
        io_close(&fd);
}

struct usage usage_of_group(pid_t group)
{
    struct usage usage = {0};
    struct counted counted = {.count = 0};
    DIR *processes = opendir("/proc");
    for (const struct dirent *entry;
         processes && usage.tasks <= USAGE_MAX_TASKS && (entry = readdir(processes));) {
        pid_t pid = (pid_t)strtol(entry->d_name, NULL, 10);
        if (pid <= 0 || getpgid(pid) != group)
            continue;
        SCOPED_FD process = openat(dirfd(processes), entry->d_name, O_PATH | O_CLOEXEC);
        add_status(&usage, process);
        add_unlinked(&usage, process, &counted);
    }
    if (processes)
        closedir(processes);
    return usage;
}
