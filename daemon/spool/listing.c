#include "spool/listing.h"

#include "base/memory.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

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

int listing_read(struct listing *listing, int folder)
{
    if (folder < 0)
        return folder;
    int own = openat(folder, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    DIR *stream = own < 0 ? NULL : fdopendir(own);
    if (!stream) {
        int error = -errno;
        if (own >= 0)
            close(own);
        return error;
    }

    for (const struct dirent *entry; errno = 0, (entry = readdir(stream));)
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
            add(listing, folder, entry);
    int error = -errno;
    closedir(stream);
    if (listing->count > 1)
        qsort(listing->entries, listing->count, sizeof *listing->entries, by_inode);
    return error;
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
