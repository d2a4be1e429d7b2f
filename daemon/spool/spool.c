#include "spool/spool.h"

#include "base/io.h"
#include "base/memory.h"
#include "spool/diagnose.h"
#include "spool/ids.h"
#include "spool/move.h"
#include "spool/state.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <linux/magic.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#define FORMAT "1\n"
#define READ_FLAGS (O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC)

/* Leaves *recorded false for a spool that is new. */
static bool check_format(const struct spool *spool, bool *recorded, struct problem *problem)
{
    SCOPED_FD work = spool_folder(spool, AREA_WORK, "");
    SCOPED_FD file = work < 0 ? -1 : openat(work, "format", READ_FLAGS);
    int error = work < 0 ? -work : file < 0 ? errno : 0;
    *recorded = error != ENOENT;
    if (!*recorded)
        return true;

    char found[32] = "";
    ssize_t size = error ? -error : io_read_at(file, found, sizeof found - 1, 0);
    if (size < 0)
        return problem_set(problem, "work/format: %s", strerror((int)-size));
    if ((size_t)size != strlen(FORMAT) || strcmp(found, FORMAT) != 0)
        return problem_set(problem,
                           "its format is '%.*s', and this spoold knows only '%.1s'; use the "
                           "release that wrote it",
                           (int)strcspn(found, "\n"), found, FORMAT);
    return true;
}

/* By rename, so that a crash cannot leave half a version, which would lock everyone out. */
static int record_format(const struct spool *spool, int work)
{
    int error = move_replace(work, "format", 0640, true, FORMAT, strlen(FORMAT));
    return error ? error : sync_folder(spool_sync_method(spool), work);
}

/* A POSIX lock: no worker inherits it, it ends with the daemon, and a client can ask who holds it
 * without taking it. The daemon must never open this file a second time. */
static bool take_lock(struct spool *spool, int work, struct problem *problem)
{
    struct flock lock = {.l_type = F_WRLCK};
    spool->lock = openat(work, "lock", O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0640);
    if (spool->lock >= 0 && fcntl(spool->lock, F_SETLK, &lock) == 0)
        return true;
    if (spool->lock < 0 || (errno != EAGAIN && errno != EACCES))
        return problem_set(problem, "work/lock: %s", strerror(errno));
    fcntl(spool->lock, F_GETLK, &lock);
    return problem_set(problem, "another spoold is already running on it (process %d)", lock.l_pid);
}

/* By path, as a second daemon or a client would come to it. */
bool spool_lock_is_lost(const struct spool *spool)
{
    struct stat held, found;
    if (lstat(spool->lock_path, &found) != 0)
        return errno == ENOENT || errno == ENOTDIR;
    return fstat(spool->lock, &held) == 0 &&
           (held.st_dev != found.st_dev || held.st_ino != found.st_ino);
}

bool spool_has_daemon(const struct spool *spool, pid_t *pid)
{
    struct flock lock = {.l_type = F_RDLCK};
    SCOPED_FD work = spool_folder(spool, AREA_WORK, "");
    SCOPED_FD file = openat(work, "lock", READ_FLAGS);
    bool held = file >= 0 && fcntl(file, F_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
    *pid = held ? lock.l_pid : 0;
    return held;
}

/* work/ is the daemon's own making, unless root once ran one by mistake in another's folder. */
void spool_user(const struct spool *spool, uid_t *user, gid_t *group)
{
    struct stat work, root;
    *user = geteuid();
    *group = getegid();
    if (spool->lock_path || fstat(spool->root, &root) != 0)
        return;
    bool used = fstatat(spool->root, "work", &work, AT_SYMLINK_NOFOLLOW) == 0;
    if (!used && *user != 0)
        return;
    const struct stat *owned =
        used && (work.st_uid != 0 || spool_has_daemon(spool, &(pid_t){0})) ? &work : &root;
    *user = owned->st_uid;
    *group = owned->st_gid;
}

static bool make_areas(struct spool *spool, struct problem *problem)
{
    for (enum area area = 0; area < AREA_WORK; area++) {
        SCOPED_FD folder = spool_make_folder(spool, area, "");
        if (folder < 0)
            return problem_set(problem, "%s: %s", spool_area_name(area), strerror(-folder));
    }
    return true;
}

static bool take_over(struct spool *spool, struct problem *problem)
{
    bool recorded;
    if (!check_format(spool, &recorded, problem))
        return false;
    SCOPED_FD work = spool_make_folder(spool, AREA_WORK, "");
    if (work < 0)
        return problem_set(problem, "work: %s", strerror(-work));
    if (!take_lock(spool, work, problem))
        return false;
    int error = recorded ? 0 : record_format(spool, work);
    if (error)
        return problem_set(problem, "work/format: %s", strerror(-error));
    return make_areas(spool, problem);
}

/* Like mkdir -p, with each new entry synced. */
static int make_path(const char *path, mode_t mode)
{
    if (access(path, F_OK) == 0)
        return 0;
    char *copy = memory_string(path);
    const char *parent = dirname(copy);
    int error = errno == ENOENT && strcmp(parent, path) != 0 ? make_path(parent, 0755) : -errno;
    if (!error && mkdir(path, mode) != 0 && errno != EEXIST)
        error = -errno;
    SCOPED_FD above = error ? -1 : open(parent, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    struct statfs status;
    if (above >= 0)
        error = fstatfs(above, &status) == 0
                    ? sync_folder(sync_method_for((long)status.f_type), above)
                    : -errno;
    free(copy);
    return error;
}

static bool open_root(struct spool *spool, const char *path, struct problem *problem)
{
    struct statfs status;
    spool->root = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (spool->root < 0 || fstatfs(spool->root, &status) != 0)
        return problem_set(problem, "%s", strerror(errno));
    spool->file_system = (long)status.f_type;
    return true;
}

/* Returns false. */
static bool add_diagnosis(const struct spool *spool, struct problem *problem)
{
    struct problem failure = *problem;
    return diagnose_queue(spool, "", problem) != 0 && problem_prefix(problem, "%s", failure.text);
}

static bool open_for_daemon(struct spool *spool, const char *path, struct problem *problem)
{
    spool->lock_path = memory_format("%s/work/lock", path);
    int error = make_path(path, 0750);
    if (error)
        return problem_set(problem, "%s", strerror(-error));
    if (!open_root(spool, path, problem))
        return false;
    /* A folder's owner can be mended while the daemon runs, so that alone does not stop it. */
    return diagnose_queue(spool, "", problem) != -EXDEV &&
           (take_over(spool, problem) || add_diagnosis(spool, problem));
}

static bool open_for_preview(struct spool *spool, const char *path, struct problem *problem)
{
    return open_root(spool, path, problem) &&
           (check_format(spool, &(bool){false}, problem) || add_diagnosis(spool, problem));
}

static bool open_for_client(struct spool *spool, const char *path, struct problem *problem)
{
    bool recorded;
    return open_root(spool, path, problem) && check_format(spool, &recorded, problem) &&
           (recorded || problem_set(problem, "no spoold has run on it yet"));
}

static struct spool *open_with(bool (*opener)(struct spool *, const char *, struct problem *),
                               const char *path, struct problem *problem)
{
    struct spool *spool = memory_zeroed(sizeof *spool);
    spool->root = spool->lock = -1;
    spool->path = memory_string(path);
    pthread_mutex_init(&spool->mutex, NULL);
    if (opener(spool, path, problem))
        return spool;
    problem_prefix(problem, "cannot use the spool %s", path);
    spool_close(spool);
    return NULL;
}

struct spool *spool_open(const char *path, struct problem *problem)
{
    struct spool *spool = open_with(open_for_daemon, path, problem);
    int error = spool ? ids_load(spool) : 0;
    if (!error)
        return spool;
    (void)problem_set(problem, "cannot read %s/work: %s", path, strerror(-error));
    spool_close(spool);
    return NULL;
}

struct spool *spool_attach(const char *path, struct problem *problem)
{
    return open_with(open_for_client, path, problem);
}

struct spool *spool_preview(const char *path, struct problem *problem)
{
    return open_with(open_for_preview, path, problem);
}

void spool_close(struct spool *spool)
{
    if (!spool)
        return;
    io_close(&spool->root);
    io_close(&spool->lock);
    free(spool->path);
    free(spool->lock_path);
    pthread_mutex_destroy(&spool->mutex);
    free(spool);
}

int spool_sync_folders(struct spool *spool)
{
    if (spool->folders_synced || spool_sync_method(spool) != SYNC_CAUTIOUS)
        return 0;
    pthread_mutex_lock(&spool->mutex);
    /* If the folder above may not be read, then no daemon has made the spool. */
    SCOPED_FD above = openat(spool->root, "..", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    int error = above >= 0 ? sync_folder(SYNC_CAUTIOUS, above) : errno == EACCES ? 0 : -errno;
    if (!error)
        error = sync_folder(SYNC_CAUTIOUS, spool->root);
    for (enum area area = 0; area < AREA_COUNT && !error; area++) {
        SCOPED_FD folder = spool_folder(spool, area, "");
        /* One that is missing or unusable is some queue's own trouble. */
        if (folder != -ENOENT && folder != -ENOTDIR && folder != -EACCES)
            error = sync_folder(SYNC_CAUTIOUS, folder);
    }
    spool->folders_synced = !error;
    pthread_mutex_unlock(&spool->mutex);
    return error;
}

bool spool_has_room(const struct spool *spool, uint64_t size)
{
    struct statfs status;
    if (fstatfs(spool->root, &status) != 0 || status.f_blocks == 0)
        return true;
    return size <= (geteuid() == 0 ? status.f_bfree : status.f_bavail) * (uint64_t)status.f_frsize;
}

/* These refuse a lease, as if there were a writer, whenever their server has granted them none. */
bool spool_type_has_leases(long type)
{
    return type != NFS_SUPER_MAGIC && type != (long)CIFS_SUPER_MAGIC &&
           type != (long)SMB2_SUPER_MAGIC;
}

bool spool_has_leases(const struct spool *spool)
{
    return spool_type_has_leases(spool->file_system);
}

enum sync_method spool_sync_method(const struct spool *spool)
{
    return sync_method_for(spool->file_system);
}
