#include "spool/sync.h"

#include "base/io.h"
#include "spool/dirty.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <sys/param.h>
#include <unistd.h>

/* One syncfs is far cheaper than an fsync of each of many files, but it also waits for whatever
 * other programs have written. An fsync takes about as long as the writing of this much. */
#define BYTES_PER_FSYNC ((uint64_t)256 << 10)
#define FEW 4

/* Of the limit. A job in a window holds two, and up to four folders; the rest is for other work. */
#define DESCRIPTORS_PER_JOB 16

enum sync_method sync_method_for(long file_system)
{
    switch (file_system) {
    case EXT4_SUPER_MAGIC:
    case XFS_SUPER_MAGIC:
    case TMPFS_MAGIC:
        return SYNC_ORDERED;
    case BTRFS_SUPER_MAGIC:
    case OVERLAYFS_SUPER_MAGIC: /* It passes syncfs on, and may lie on btrfs. */
        return SYNC_WHOLE;
    default: /* FUSE, for one, passes fsync on to its server, but not syncfs. */
        return SYNC_CAUTIOUS;
    }
}

bool sync_is_shared(enum sync_method method, size_t count)
{
    if (method != SYNC_ORDERED)
        return method == SYNC_WHOLE;
    return count > FEW && dirty_bytes() <= count * BYTES_PER_FSYNC;
}

void sync_start(int file)
{
    sync_file_range(file, 0, 0, SYNC_FILE_RANGE_WRITE);
}

size_t sync_window(size_t count)
{
    size_t affordable = (size_t)getdtablesize() / DESCRIPTORS_PER_JOB;
    return MAX(1, MIN(count, MIN(affordable, SYNC_MAX_WINDOW)));
}

/* A network mount may report a failed write only at the close. */
int sync_and_close(int *file)
{
    int error = fsync(*file) == 0 ? 0 : -errno;
    return close(io_take(file)) == 0 || error ? error : -errno;
}

int sync_file_system(int folder)
{
    return folder < 0 ? folder : syncfs(folder) == 0 ? 0 : -errno;
}

int sync_folder(enum sync_method method, int folder)
{
    if (folder < 0)
        return folder;
    int error = method == SYNC_ORDERED ? 0 : sync_file_system(folder);
    return error || method == SYNC_WHOLE || fsync(folder) == 0 ? error : -errno;
}
