/* The mark by which `submit` and `retry` tell the daemon that a file is finished and need not wait.
 *
 * It is the file's time of last access. Its seconds lie a day ahead, where no ordinary read moves
 * them, and its microseconds are a hash of the file's inode, size and time of modification. So a
 * copy or a write voids it, it outlasts lost events and restarts, and the daemon has it from the
 * stat that it makes anyway. */
#ifndef SPOOL_MARK_H
#define SPOOL_MARK_H

#include <stdbool.h>
#include <sys/stat.h>

/* `status` is the file's. This takes its owner or root, and a file system that keeps microseconds;
 * without them the file simply waits like any other. */
void mark_set(int folder, const char *name, const struct stat *status);

bool mark_is_set(const struct stat *status);

#endif
