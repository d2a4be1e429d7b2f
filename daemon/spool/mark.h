/* The mark by which `submit` and `retry` tell the daemon that a file is finished and need not wait.
 *
 * It is the file's time of last access. That lies a day or two ahead, where no ordinary read moves
 * it. Its microseconds are a hash of the file's inode, size and time of modification; and so are
 * the low bits of its seconds, for a mount that keeps only those. So a copy or a write voids it, it
 * outlasts lost events and restarts, and the daemon has it from the stat that it makes anyway. */
#ifndef SPOOL_MARK_H
#define SPOOL_MARK_H

#include <stdbool.h>
#include <sys/stat.h>

/* `status` is the file's. This takes its owner or root; otherwise the file waits like any other. */
void mark_set(int folder, const char *name, const struct stat *status);

bool mark_is_set(const struct stat *status);

#endif
