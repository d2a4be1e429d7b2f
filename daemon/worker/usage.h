/* What the processes of one group use between them, as /proc tells it. */
#ifndef WORKER_USAGE_H
#define WORKER_USAGE_H

#include <stdint.h>
#include <sys/types.h>

#define USAGE_MAX_TASKS 256

struct usage {
    uint64_t tasks;  /* Processes and threads. The count stops soon after USAGE_MAX_TASKS. */
    uint64_t memory; /* Bytes in memory or in swap that no file on a disk holds. */
    uint64_t unlinked_files, unlinked_size; /* Of the open files that have no name. */
};

struct usage usage_of_group(pid_t group);

#endif
