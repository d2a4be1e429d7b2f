/* How much the machine has yet to write to its disks. */
#ifndef SPOOL_DIRTY_H
#define SPOOL_DIRTY_H

#include <stdint.h>

/* Of all programs and all file systems. 0 if /proc/meminfo is hidden. */
uint64_t dirty_bytes(void);

#endif
