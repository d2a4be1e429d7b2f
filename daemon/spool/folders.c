#include "spool/folders.h"

#include "base/io.h"
#include "base/log.h"
#include "spool/ids.h"
#include "spool/move.h"
#include "spool/state.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const struct {
    const char *path;
    mode_t mode;
} areas[AREA_COUNT] = {
    [AREA_IN] = {"in", MODE_SHARED},           [AREA_OUT] = {"out", MODE_SHARED},
    [AREA_DONE] = {"done", MODE_VISIBLE},      [AREA_FAILED] = {"failed", MODE_VISIBLE},
    [AREA_JOBS] = {"work/jobs", MODE_VISIBLE}, [AREA_WORK] = {"work", MODE_VISIBLE},
};

const char *spool_area_name(enum area area)
{
    return areas[area].path;
}

struct path spool_job_path(enum area area, const struct label *job, struct file_name entry)
{
    struct path folder = names_folder(job->queue, job->name);
    return names_join(names_join(areas[area].path, folder.text).text, entry.text);
}

mode_t folders_mode(enum area area)
{
    return areas[area].mode;
}

/* A link gives ENOTDIR. */
static int open_step(int parent, const char *name)
{
    int fd = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    return fd >= 0 ? fd : errno == ELOOP ? -ENOTDIR : -errno;
}

/* Gives the mode to a folder of ours that somebody made by hand. Without the set-group-ID bit,
 * which a service's sandbox may refuse, the spool still works, so that part may fail. */
static int set_mode(int folder, mode_t mode)
{
    struct stat status;
    if (fstat(folder, &status) != 0)
        return -errno;
    if ((status.st_mode & ALLPERMS) == mode || status.st_uid != geteuid() ||
        fchmod(folder, mode) == 0 || (status.st_mode & ACCESSPERMS) == (mode & ACCESSPERMS))
        return 0;
    /* Some mounts have one fixed mode for everything. */
    return fchmod(folder, mode & ACCESSPERMS) == 0 || errno == EPERM || errno == EOPNOTSUPP ||
                   errno == ENOSYS
               ? 0
               : -errno;
}

/* Results must go on when somebody has put a link or a file where their folder belongs, and
 * nothing may be deleted. (In in/, such a thing is simply taken as a job.) */
static int displace(struct spool *spool, int parent, const char *name)
{
    struct file_name aside;
    snprintf(aside.text, sizeof aside.text, "%s.%" PRIu64 ".displaced", name, ids_next(spool));
    int error = move_file(parent, name, parent, aside.text);
    if (!error)
        log_warning("out/%s was not a folder; it is now out/%s", name, aside.text);
    return error ? error : -ENOENT;
}

/* The sync keeps a power cut from taking away the folder, and with it what is renamed there. */
static int create(const struct spool *spool, int parent, const char *name, mode_t mode)
{
    if (mkdirat(parent, name, mode & ACCESSPERMS) != 0 && errno != EEXIST)
        return -errno;
    int error = sync_folder(spool_sync_method(spool), parent);
    return error ? error : open_step(parent, name);
}

static int make_step(struct spool *spool, int parent, const char *name, mode_t mode,
                     bool displacing)
{
    int found = open_step(parent, name);
    if (found == -ENOTDIR && displacing)
        found = displace(spool, parent, name);
    if (found == -ENOENT) {
        spool->folders_synced = false;
        found = create(spool, parent, name, mode);
    }
    SCOPED_FD folder = found;
    int error = folder < 0 ? folder : set_mode(folder, mode);
    return error ? error : io_take(&folder);
}

/* A tree may have very many of these, and their modes are the operator's to change. On a file
 * system that we know, the sync of a rename into one covers its making. Elsewhere its parent is
 * synced at each use, since whoever made it may not have got that far. */
static int make_sub_folder(struct spool *spool, int parent, const char *name, enum area area)
{
    int found = open_step(parent, name);
    if (found == -ENOTDIR && area == AREA_OUT)
        found = displace(spool, parent, name);
    bool is_new = found == -ENOENT;
    if (is_new && mkdirat(parent, name, areas[area].mode & ACCESSPERMS) != 0 && errno != EEXIST)
        return -errno;
    SCOPED_FD folder = is_new ? open_step(parent, name) : found;
    int error = folder < 0 ? folder : is_new ? set_mode(folder, areas[area].mode) : 0;
    if (!error && spool_sync_method(spool) == SYNC_CAUTIOUS)
        error = sync_folder(SYNC_CAUTIOUS, parent);
    return error ? error : io_take(&folder);
}

/* `maker` is NULL if nothing is to be made. */
static int walk(const struct spool *spool, struct spool *maker, enum area area, const char *below)
{
    struct path path = names_join(areas[area].path, below);
    const char *queue_end = path.text + strlen(areas[area].path) + 1 + strcspn(below, "/");

    int folder = spool->root;
    char *rest = path.text;
    for (const char *name; folder >= 0 && (name = strtok_r(rest, "/", &rest));) {
        int parent = folder;
        if (!maker)
            folder = open_step(parent, name);
        else if (name > queue_end)
            folder = make_sub_folder(maker, parent, name, area);
        else
            folder = make_step(maker, parent, name, areas[area].mode,
                               area == AREA_OUT && parent != spool->root);
        if (parent != spool->root)
            close(parent);
    }
    return folder;
}

int spool_folder(const struct spool *spool, enum area area, const char *path)
{
    return walk(spool, NULL, area, path);
}

int spool_job_folder(const struct spool *spool, enum area area, const struct label *job)
{
    return spool_folder(spool, area, names_folder(job->queue, job->name).text);
}

int spool_make_folder(struct spool *spool, enum area area, const char *path)
{
    pthread_mutex_lock(&spool->mutex);
    int folder = walk(spool, spool, area, path);
    pthread_mutex_unlock(&spool->mutex);
    return folder;
}

int spool_make_queue(struct spool *spool, const char *queue, enum area *failed)
{
    int error = 0;
    /* in/ comes last: whoever waits for it finds the others there too. */
    for (enum area area = AREA_WORK; area-- > 0;) {
        SCOPED_FD folder = spool_make_folder(spool, area, queue);
        if (folder < 0 && !error) {
            error = folder;
            *failed = area;
        }
    }
    return error;
}

static bool is_missing(int folder, enum area area)
{
    return (folder == -ENOENT || folder == -ENOTDIR) && area != AREA_IN;
}

static int open_from_root(const struct folders *folders, enum area area)
{
    int folder = spool_folder(folders->spool, area, folders->path);
    return is_missing(folder, area) ? spool_make_folder(folders->spool, area, folders->path)
                                    : folder;
}

static int open_from_parent(const struct folders *folders, enum area area)
{
    struct spool *spool = folders->spool;
    struct parent *parent = folders->parent;
    struct path path = names_folder("", folders->path);
    if (strcmp(path.text, parent->path.text) != 0) {
        folders_close_parent(parent);
        *parent = (struct parent){path, {.spool = spool, .path = parent->path.text}};
    }
    const char *name = names_base(folders->path);
    int above = folders_get(&parent->folders, area);
    int folder = above < 0 ? above : open_step(above, name);
    if (above >= 0 && is_missing(folder, area)) {
        pthread_mutex_lock(&spool->mutex);
        folder = make_sub_folder(spool, above, name, area);
        pthread_mutex_unlock(&spool->mutex);
    }
    return folder;
}

static int open_folder(const struct folders *folders, enum area area)
{
    if (!strchr(folders->path, '/'))
        return open_from_root(folders, area);
    if (area != AREA_IN && spool_sync_method(folders->spool) == SYNC_CAUTIOUS)
        return spool_make_folder(folders->spool, area, folders->path); /* For its syncs. */
    /* Somebody may have removed the parent since it was opened. */
    int folder = folders->parent ? open_from_parent(folders, area) : -ENOENT;
    return folder == -ENOENT ? open_from_root(folders, area) : folder;
}

int folders_get(struct folders *folders, enum area area)
{
    if (!folders->tried[area]) {
        folders->fds[area] = open_folder(folders, area);
        folders->tried[area] = true;
    }
    return folders->fds[area];
}

void folders_close(struct folders *folders)
{
    for (enum area area = 0; area < AREA_COUNT; area++) {
        if (folders->tried[area])
            io_close(&folders->fds[area]);
        folders->tried[area] = false;
    }
}

void folders_close_parent(struct parent *parent)
{
    folders_close(&parent->folders);
}
