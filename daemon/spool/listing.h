/* The entries of one folder. */
#ifndef SPOOL_LISTING_H
#define SPOOL_LISTING_H

#include "base/buffer.h"
#include "base/problem.h"

#include <dirent.h>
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

/* The same in steps, for a folder that is large or is one of many. Zero it first. */
struct listing_stream {
    DIR *dir; /* NULL unless it is open. */
    int fd;
};

/* A link gives -ENOTDIR. `parent` may be a negative errno. */
MUST_USE int listing_open(struct listing_stream *stream, int parent, const char *name);
void listing_close(struct listing_stream *stream);

/* Replaces the listing by the next entries. There are fewer than `most` only at the end. */
MUST_USE int listing_read_part(struct listing *listing, const struct listing_stream *stream,
                               size_t most);

#define SCOPED_LISTING_STREAM(name) \
    __attribute__((cleanup(listing_close))) struct listing_stream name = {0}

#endif
