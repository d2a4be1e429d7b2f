#include "spool/listing.h"

#include "base/io.h"
#include "base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <string.h>
#include <sys/stat.h>

static bool is_folder(int folder, const struct dirent *entry)
{
    struct stat status;
    if (entry->d_type != DT_UNKNOWN)
        return entry->d_type == DT_DIR;
    return fstatat(folder, entry->d_name, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
           S_ISDIR(status.st_mode);
}

static void add(struct listing *listing, int folder, const struct dirent *entry)
{
    if (listing->count == listing->capacity) {
        listing->capacity = 2 * listing->capacity + 16;
        listing->entries =
            memory_resize(listing->entries, listing->capacity, sizeof *listing->entries);
    }
    listing->entries[listing->count++] =
        (struct listing_entry){entry->d_ino, listing->names.size, is_folder(folder, entry)};
    buffer_add(&listing->names, entry->d_name, strlen(entry->d_name) + 1);
}

static int by_inode(const void *a, const void *b)
{
    ino_t first = ((const struct listing_entry *)a)->inode;
    ino_t second = ((const struct listing_entry *)b)->inode;
    return (first > second) - (first < second);
}

int listing_open(struct listing_stream *stream, int parent, const char *name)
{
    *stream = (struct listing_stream){.fd = -1};
    if (parent < 0)
        return parent;
    SCOPED_FD folder = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    stream->dir = folder < 0 ? NULL : fdopendir(folder);
    if (!stream->dir)
        return errno == ELOOP ? -ENOTDIR : -errno;
    stream->fd = io_take(&folder);
    return 0;
}

void listing_close(struct listing_stream *stream)
{
    if (stream->dir)
        closedir(stream->dir);
    *stream = (struct listing_stream){.fd = -1};
}

int listing_read_part(struct listing *listing, const struct listing_stream *stream, size_t most)
{
    listing->count = listing->names.size = 0;
    int error = 0;
    while (listing->count < most) {
        errno = 0;
        const struct dirent *entry = readdir(stream->dir);
        if (!entry) {
            error = -errno;
            break;
        }
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
            add(listing, stream->fd, entry);
    }
    if (listing->count > 1)
        qsort(listing->entries, listing->count, sizeof *listing->entries, by_inode);
    return error;
}

int listing_read(struct listing *listing, int folder)
{
    SCOPED_LISTING_STREAM(stream);
    int error = listing_open(&stream, folder, ".");
    return stream.dir ? listing_read_part(listing, &stream, SIZE_MAX) : error;
}

const char *listing_name(const struct listing *listing, size_t index)
{
    return listing->names.data + listing->entries[index].name_offset;
}

void listing_free(struct listing *listing)
{
    free(listing->entries);
    buffer_free(&listing->names);
    *listing = (struct listing){0};
}
