/* One line on standard error that shows how far a command has come. It appears only on a terminal,
 * for more than one file, and once the work has taken a moment. */
#ifndef SPOOLCTL_PROGRESS_H
#define SPOOLCTL_PROGRESS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct progress {
    bool wanted, shown;
    uint64_t due; /* ns */
};

struct progress progress_start(size_t total);
void progress_show(struct progress *progress, const char *verb, size_t done, size_t total,
                   size_t failed);

/* Call it before anything else is printed, and at the end. */
void progress_clear(struct progress *progress);

#endif
