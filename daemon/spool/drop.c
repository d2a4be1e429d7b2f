#include "spool/drop.h"

#include "base/io.h"
#include "base/memory.h"
#include "spool/mark.h"
#include "spool/move.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

struct drop {
    int in, folder;
    struct file_name folder_name;
    gid_t group; /* The daemon's. */
    size_t count;
    enum sync_method method;
    bool together;
    int unsynced[SYNC_MAX_WINDOW]; /* Copies that wait for their fsync. */
    size_t unsynced_count;
    int sync_error;
    bool (*interrupted)(void);
    char chunk[256 << 10];
};

static struct file_name name_of_copy(size_t number)
{
    struct file_name name;
    snprintf(name.text, sizeof name.text, "%zu", number);
    return name;
}

static int make_folder(struct drop *drop, const struct spool *spool)
{
    struct stat status;
    uint64_t random;
    SCOPED_FD work = spool_folder(spool, AREA_WORK, "");
    if (drop->in < 0 || work < 0)
        return drop->in < 0 ? drop->in : work;
    if (fstat(work, &status) != 0 || getentropy(&random, sizeof random) != 0)
        return -errno;
    drop->group = status.st_gid;

    char *name = drop->folder_name.text;
    snprintf(name, sizeof drop->folder_name.text, DROP_FOLDER_PREFIX "%016" PRIx64, random);
    if (mkdirat(drop->in, name, S_IRWXU) != 0)
        return -errno;
    drop->folder = openat(drop->in, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    int error = drop->folder < 0 ? -errno : 0;
    if (error)
        unlinkat(drop->in, name, AT_REMOVEDIR);
    return error;
}

int drop_open(struct drop **drop, const struct spool *spool, const char *queue, size_t count,
              bool (*interrupted)(void))
{
    struct drop *made = memory_zeroed(sizeof *made);
    made->in = spool_folder(spool, AREA_IN, queue);
    made->count = count;
    made->method = spool_sync_method(spool);
    made->together = sync_is_shared(made->method, count);
    made->interrupted = interrupted;
    int error = make_folder(made, spool);
    *drop = error ? NULL : made;
    if (error) {
        io_close(&made->in);
        free(made);
    }
    return error;
}

static int copy_bytes(struct drop *drop, int source, int copy)
{
    for (off_t done = 0; !drop->interrupted(); done += (off_t)sizeof drop->chunk) {
        ssize_t size = io_read_at(source, drop->chunk, sizeof drop->chunk, done);
        int error = size < 0 ? (int)size : io_write(copy, drop->chunk, (size_t)size);
        if (error || (size_t)size < sizeof drop->chunk)
            return error;
    }
    return -EINTR;
}

/* Someone who is let in by an ACL cannot give the group. The spool's folders keep others out even
 * so. A mount that has one mode for everything refuses both calls, and needs neither. */
static void let_daemon_read(const struct drop *drop, int copy)
{
    fchmod(copy, fchown(copy, (uid_t)-1, drop->group) == 0 ? 0640 : 0644);
}

static void sync_unsynced(struct drop *drop)
{
    for (size_t i = 0; i < drop->unsynced_count; i++) {
        int error = sync_and_close(&drop->unsynced[i]);
        drop->sync_error = error ? error : drop->sync_error;
    }
    drop->unsynced_count = 0;
}

static int sync_later(struct drop *drop, int copy)
{
    if (drop->unsynced_count == sync_window(drop->count))
        sync_unsynced(drop);
    int kept = fcntl(copy, F_DUPFD_CLOEXEC, 0);
    if (kept < 0)
        return -errno;
    sync_start(kept);
    drop->unsynced[drop->unsynced_count++] = kept;
    return 0;
}

int drop_copy(struct drop *drop, size_t number, int source, struct stamp *stamp)
{
    struct file_name name = name_of_copy(number);
    int copy = openat(drop->folder, name.text, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (copy < 0)
        return -errno;
    let_daemon_read(drop, copy);
    int error = copy_bytes(drop, source, copy);
    if (!error && drop->method == SYNC_CAUTIOUS)
        error = fsync(copy) == 0 ? 0 : -errno;
    else if (!error && !drop->together)
        error = sync_later(drop, copy);
    /* A network mount may report a failed write, and fix the file's time, only now. */
    if (close(copy) != 0 && !error)
        error = -errno;

    struct stat status;
    if (!error && fstatat(drop->folder, name.text, &status, AT_SYMLINK_NOFOLLOW) == 0) {
        *stamp = stamp_of(&status);
        mark_set(drop->folder, name.text, &status);
        return 0;
    }
    error = error ? error : -errno;
    unlinkat(drop->folder, name.text, 0); /* The next file may fit. */
    return error;
}

/* Without this, a power cut could leave the name in in/ with half of its bytes. */
int drop_sync_copies(struct drop *drop)
{
    sync_unsynced(drop);
    return drop->together ? sync_file_system(drop->folder) : drop->sync_error;
}

static int place(int from_folder, const char *from, int in, const char *name)
{
    struct stat status;
    int error = move_into_inbox(from_folder, from, in, name);
    bool folder = error == -EEXIST && fstatat(in, name, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
                  S_ISDIR(status.st_mode);
    return folder ? -EISDIR : error;
}

int drop_place(struct drop *drop, size_t number, const char *name)
{
    return place(drop->folder, name_of_copy(number).text, drop->in, name);
}

int drop_close(struct drop *drop)
{
    while (drop->unsynced_count > 0)
        io_close(&drop->unsynced[--drop->unsynced_count]);
    if (unlinkat(drop->in, drop->folder_name.text, AT_REMOVEDIR) != 0) {
        for (size_t i = 0; i < drop->count; i++)
            unlinkat(drop->folder, name_of_copy(i).text, 0);
        unlinkat(drop->in, drop->folder_name.text, AT_REMOVEDIR);
    }
    int error = sync_folder(drop->method, drop->in);
    io_close(&drop->folder);
    io_close(&drop->in);
    free(drop);
    return error;
}

/* The marker goes first, or it could be left behind; but never to another file of the name. */
int drop_again(struct spool *spool, const struct label *label, const char *marker)
{
    struct path folder = names_folder(label->queue, label->name);
    SCOPED_FD failed = spool_folder(spool, AREA_FAILED, folder.text);
    SCOPED_FD in = spool_folder(spool, AREA_IN, folder.text);
    if (in == -ENOENT && strchr(folder.text, '/'))
        in = spool_make_folder(spool, AREA_IN, folder.text);
    const char *base = names_base(label->name);
    struct file_name name = names_input(label), filed = names_filed_marker(label), wanted;
    struct stat status;
    snprintf(wanted.text, sizeof wanted.text, "%.200s%s", base, marker);
    bool has_marker = marker[0] && fstatat(in, base, &status, AT_SYMLINK_NOFOLLOW) != 0 &&
                      move_into_inbox(failed, filed.text, in, wanted.text) == 0;

    if (fstatat(failed, name.text, &status, AT_SYMLINK_NOFOLLOW) == 0)
        mark_set(failed, name.text, &status);
    int error = place(failed, name.text, in, base);
    if (error && has_marker)
        (void)!move_file(in, wanted.text, failed, filed.text);
    return error;
}

static int sync_area(const struct spool *spool, enum area area, const char *path)
{
    SCOPED_FD folder = spool_folder(spool, area, path);
    return sync_folder(spool_sync_method(spool), folder);
}

/* The new name first, so that no power cut leaves an input with neither. */
int drop_sync_again(const struct spool *spool, const char *folder)
{
    int error = sync_area(spool, AREA_IN, folder);
    return error ? error : sync_area(spool, AREA_FAILED, folder);
}
