/* The entries of one folder. */
#ifndef SPOOL_LISTING_H
#define SPOOL_LISTING_H

#include "base/buffer.h"
#include "base/problem.h"

#include <sys/types.h>

struct listing_entry {
    ino_t inode;
    size_t name_offset;
    bool is_folder;
};

/* Zero it first. */
struct listing {
    struct listing_entry *entries;
    size_t count, capacity;
    struct buffer names;
};

/* Lists all but "." and "..", by inode: that is the quick order to look at them in, and among
 * files of one timestamp, mostly the order of their making. `folder` may be a negative errno.
 * Returns 0 or a negative errno. */
MUST_USE int listing_read(struct listing *listing, int folder);

const char *listing_name(const struct listing *listing, size_t index);
void listing_free(struct listing *listing);

#define SCOPED_LISTING(name) __attribute__((cleanup(listing_free))) struct listing name = {0}

#endif
