#include "spool/browse.h"

#include "base/io.h"
#include "spool/ids.h"
#include "spool/listing.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>

struct walk {
    enum area area;
    bool descending;
    browse_visit *visit;
    void *context;
};

static int browse(const struct walk *walk, int parent, const char *name, const char *path)
{
    SCOPED_LISTING(listing);
    SCOPED_LISTING_STREAM(stream);
    int error = listing_open(&stream, parent, name);
    if (!error)
        error = listing_read_part(&listing, &stream, SIZE_MAX);
    for (size_t i = 0; i < listing.count; i++) {
        struct browse_entry entry = {.area = walk->area,
                                     .folder = path,
                                     .folder_fd = stream.fd,
                                     .name = listing_name(&listing, i),
                                     .is_folder = listing.entries[i].is_folder};
        entry.kind = names_parse(path, entry.name, &entry.label);
        walk->visit(walk->context, &entry);
        if (!walk->descending || !entry.is_folder || error)
            continue;
        struct path below = names_join(path, entry.name);
        if (names_may_have_jobs(below.text))
            error = browse(walk, stream.fd, entry.name, below.text);
    }
    bool is_producers = walk->area == AREA_IN && strchr(path, '/');
    return error == -ENOENT || error == -ENOTDIR || (error == -EACCES && is_producers) ? 0 : error;
}

int browse_folder(const struct spool *spool, enum area area, const char *path, browse_visit *visit,
                  void *context)
{
    SCOPED_FD folder = spool_folder(spool, area, path);
    return browse(&(struct walk){area, false, visit, context}, folder, ".", path);
}

int browse_below(const struct browse_entry *folder, browse_visit *visit, void *context)
{
    return browse(&(struct walk){folder->area, false, visit, context}, folder->folder_fd,
                  folder->name, names_join(folder->folder, folder->name).text);
}

/* The folders of the queue "" are those of the other queues. */
int browse_tree(const struct spool *spool, enum area area, const char *queue, browse_visit *visit,
                void *context)
{
    const char *path = queue ? queue : "";
    SCOPED_FD folder = spool_folder(spool, area, path);
    return browse(&(struct walk){area, !queue || queue[0], visit, context}, folder, ".", path);
}

static void add_id(void *ids, const struct browse_entry *entry)
{
    if (entry->kind != ENTRY_FOREIGN)
        buffer_add(ids, &entry->label.id, sizeof entry->label.id);
}

/* One listing can pass a draft's place before it is made, and its input's once that has gone. A
 * second then finds the draft, unless it has been published. */
int browse_job_ids(const struct spool *spool, const char *path, struct buffer *ids)
{
    int error = browse_folder(spool, AREA_JOBS, path, add_id, ids);
    if (!error)
        error = browse_folder(spool, AREA_JOBS, path, add_id, ids);
    ids_sort(ids);
    return error;
}

bool browse_disk_full(const struct spool *spool)
{
    struct statvfs disk;
    SCOPED_FD work = spool_folder(spool, AREA_WORK, "");
    return fstatvfs(work, &disk) == 0 &&
           ((disk.f_blocks > 0 && disk.f_bavail == 0) || (disk.f_files > 0 && disk.f_favail == 0));
}

int browse_open(int folder, const char *name)
{
    if (folder < 0)
        return folder == -ENOTDIR ? -ENOENT : folder;
    struct stat status;
    SCOPED_FD file =
        openat(folder, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    if (file < 0 || fstat(file, &status) != 0)
        return errno == ELOOP || errno == ENXIO ? -ENOENT : -errno;
    return S_ISREG(status.st_mode) ? io_take(&file) : -ENOENT;
}

uint64_t browse_outcome_id(int out, const char *name)
{
    struct stat status;
    bool found = fstatat(out, name, &status, AT_SYMLINK_NOFOLLOW | AT_EMPTY_PATH) == 0;
    return found ? ids_of_outcome(&status) : 0;
}

static int open_if_dated(int out, const char *name, uint64_t id)
{
    SCOPED_FD file = browse_open(out, name);
    if (file < 0)
        return file;
    return browse_outcome_id(file, "") == id ? io_take(&file) : -ENOENT;
}

int browse_open_outcome(const struct spool *spool, const struct label *label, const char *name)
{
    /* In the order in which an outcome moves, so that it cannot slip by. */
    SCOPED_FD out = spool_job_folder(spool, AREA_OUT, label);
    int file = open_if_dated(out, name, label->id);
    return file != -ENOENT ? file
                           : open_if_dated(out, names_set_aside(name, label->id).text, label->id);
}

/* An id runs ahead of a clock that has been set back. The time of the input's move does not. */
int64_t browse_job_time(const struct spool *spool, enum area area, const struct label *label)
{
    struct stat status;
    int64_t claimed = (int64_t)(label->id / 1000000);
    SCOPED_FD folder = spool_job_folder(spool, area, label);
    bool found = fstatat(folder, names_input(label).text, &status, AT_SYMLINK_NOFOLLOW) == 0;
    return found && status.st_ctime < claimed ? status.st_ctime : claimed;
}
