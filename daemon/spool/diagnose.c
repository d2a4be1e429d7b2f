#include "spool/diagnose.h"

#include "base/buffer.h"
#include "base/io.h"
#include "base/memory.h"
#include "spool/folders.h"
#include "spool/names.h"
#include "spool/state.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <limits.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#define FIELDS (STATX_TYPE | STATX_MODE | STATX_UID | STATX_GID | STATX_MNT_ID)
#define RECORD_SIZE 16384 /* For a user's or a group's entry. */
#define MAX_GROUPS 1024

struct diagnosis {
    const struct spool *spool;
    struct statx root;
    uid_t user;
    gid_t group;
    struct problem *problem;
    int error;
};

struct entry {
    int parent;
    const char *name;
    char path[sizeof "work/jobs/" + NAME_MAX]; /* From the root. */
    struct statx status;
};

static bool find_user(uid_t user, struct passwd *record, char room[RECORD_SIZE])
{
    struct passwd *found;
    return getpwuid_r(user, record, room, RECORD_SIZE, &found) == 0 && found;
}

/* As chown takes it. */
static const char *show_owner(struct buffer *to, uid_t user, gid_t group)
{
    char room[RECORD_SIZE];
    struct passwd user_record;
    struct group group_record, *found;
    if (find_user(user, &user_record, room))
        buffer_format(to, "%s:", user_record.pw_name);
    else
        buffer_format(to, "%u:", user);
    if (getgrgid_r(group, &group_record, room, sizeof room, &found) == 0 && found)
        buffer_add_text(to, group_record.gr_name);
    else
        buffer_format(to, "%u", group);
    return buffer_text(to);
}

/* Absolute, and one word for a shell. It has no backslash, which the log would double. */
static const char *show_path(struct buffer *to, const struct spool *spool, const char *path)
{
    char real[PATH_MAX];
    SCOPED_BUFFER(whole);
    buffer_format(&whole, "%s%s%s", realpath(spool->path, real) ? real : spool->path,
                  path[0] ? "/" : "", path);
    bool plain = true;
    for (const char *at = buffer_text(&whole); *at; at++)
        plain &= isalnum((unsigned char)*at) || strchr("/._-+", *at);
    buffer_add_text(to, plain ? "" : "'");
    for (const char *at = buffer_text(&whole); *at; at++)
        buffer_format(to, *at == '\'' ? "'\"%c\"'" : "%c", *at);
    buffer_add_text(to, plain ? "" : "'");
    return buffer_text(to);
}

/* As findmnt shows it: "/dev/sda1[/srv/results]". */
static const char *show_mount(struct buffer *to, uint64_t id)
{
    FILE *table = fopen("/proc/self/mountinfo", "re");
    char line[3 * PATH_MAX], top[PATH_MAX], source[PATH_MAX];
    while (table && fgets(line, sizeof line, table)) {
        const char *tail = strstr(line, " - ");
        if (strtoull(line, NULL, 10) != id || sscanf(line, "%*s %*s %*s %4095s", top) != 1 ||
            !tail || sscanf(tail, " - %*s %4095s", source) != 1)
            continue;
        buffer_format(to, " of %s", source);
        if (strcmp(top, "/") != 0)
            buffer_format(to, "[%s]", top);
    }
    if (table)
        fclose(table);
    return buffer_text(to);
}

static bool is_member(const struct diagnosis *diagnosis, gid_t group)
{
    char room[RECORD_SIZE];
    struct passwd record;
    gid_t groups[MAX_GROUPS];
    int count = MAX_GROUPS;
    if (group == diagnosis->group)
        return true;
    if (!find_user(diagnosis->user, &record, room) ||
        getgrouplist(record.pw_name, record.pw_gid, groups, &count) < 0)
        return false;
    while (count > 0 && groups[count - 1] != group)
        count--;
    return count > 0;
}

static bool has_acl(const struct entry *entry)
{
    SCOPED_FD fd =
        openat(entry->parent, entry->name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    return fgetxattr(fd, "system.posix_acl_access", NULL, 0) > 0;
}

/* The kernel answers only for the caller. For another user the mode tells, in which the group's
 * bits are the most that an ACL can grant. */
static int try_access(const struct diagnosis *diagnosis, const struct entry *entry, int rights)
{
    if (diagnosis->user == geteuid())
        return faccessat(entry->parent, entry->name, rights, AT_EACCESS) == 0 ? 0 : -errno;
    int granted = entry->status.stx_mode;
    if (entry->status.stx_uid == diagnosis->user)
        granted >>= 6;
    else if (is_member(diagnosis, entry->status.stx_gid) || has_acl(entry))
        granted >>= 3;
    return diagnosis->user == 0 || (granted & rights) == rights ? 0 : -EACCES;
}

/* `mode` is the one that would mend it. */
static void report_access(struct diagnosis *diagnosis, const struct entry *entry, int error,
                          mode_t mode)
{
    if (diagnosis->error || (error != -EACCES && error != -EROFS && error != -EPERM))
        return;
    SCOPED_BUFFER(word);
    SCOPED_BUFFER(owner);
    SCOPED_BUFFER(user);
    bool foreign = error == -EACCES && strcmp(entry->path, "work") == 0 &&
                   entry->status.stx_uid != diagnosis->user;
    const char *path = show_path(&word, diagnosis->spool, foreign ? "" : entry->path);
    const char *name = entry->path[0] ? entry->path : "the spool's own folder";
    show_owner(&owner, entry->status.stx_uid, entry->status.stx_gid);
    show_owner(&user, diagnosis->user, diagnosis->group);
    diagnosis->error = error;
    if (error == -EROFS)
        problem_set(
            diagnosis->problem,
            "%s is on a read-only mount; under systemd, name the spool in ReadWritePaths=", name);
    else if (error == -EPERM)
        problem_set(diagnosis->problem,
                    "%s is immutable or append-only; as root, run: chattr -ia %s", name, path);
    else if (foreign)
        problem_set(diagnosis->problem,
                    "work has the owner %s and the mode %04o, so the spool is another user's; to "
                    "take it over, as root, run: chown -hR %s %s",
                    owner.data, entry->status.stx_mode & ALLPERMS, user.data, path);
    else
        problem_set(diagnosis->problem,
                    "%s has the owner %s and the mode %04o, so the daemon cannot use it; as root, "
                    "run: chown -h %s %s && chmod %04o %s",
                    name, owner.data, entry->status.stx_mode & ALLPERMS, user.data, path, mode,
                    path);
}

/* Two mounts of one file system differ only by id, and two btrfs subvolumes only by device. */
static bool is_reachable(const struct statx *root, const struct statx *status)
{
    return status->stx_mnt_id == root->stx_mnt_id && status->stx_dev_major == root->stx_dev_major &&
           status->stx_dev_minor == root->stx_dev_minor;
}

static bool check_mount(struct diagnosis *diagnosis, const struct entry *entry)
{
    const struct statx *status = &entry->status;
    if (is_reachable(&diagnosis->root, status))
        return true;
    SCOPED_BUFFER(mount);
    SCOPED_BUFFER(path);
    diagnosis->error = -EXDEV;
    if (status->stx_mnt_id == diagnosis->root.stx_mnt_id)
        return problem_set(diagnosis->problem,
                           "%s is a subvolume or file system of its own, and no rename can reach "
                           "it; make it a plain folder",
                           entry->path);
    return problem_set(diagnosis->problem,
                       "%s is a mount%s, and no rename can reach it; mount the whole spool "
                       "instead, and as root, run: umount %s",
                       entry->path, show_mount(&mount, status->stx_mnt_id),
                       show_path(&path, diagnosis->spool, entry->path));
}

static int look(struct entry *entry)
{
    return statx(entry->parent, entry->name, AT_SYMLINK_NOFOLLOW, FIELDS, &entry->status) == 0
               ? 0
               : -errno;
}

static int try_folder(const struct diagnosis *diagnosis, const struct entry *entry, enum area area)
{
    const struct statx *status = &entry->status;
    if (status->stx_attributes & (STATX_ATTR_IMMUTABLE | STATX_ATTR_APPEND))
        return -EPERM;
    /* The daemon mends the mode of its own folders, if it can open them. */
    bool own = status->stx_uid == diagnosis->user;
    int error = try_access(diagnosis, entry, R_OK | W_OK | X_OK);
    if (error == -EACCES && own && status->stx_mode & S_IRUSR)
        return 0;
    /* The sticky bit would keep it from taking other users' files. */
    return !error && area == AREA_IN && status->stx_mode & S_ISVTX && !own && diagnosis->user != 0
               ? -EACCES
               : error;
}

static void check_root(struct diagnosis *diagnosis)
{
    const struct entry root = {diagnosis->spool->root, ".", "", diagnosis->root};
    report_access(diagnosis, &root, try_access(diagnosis, &root, W_OK | X_OK), MODE_VISIBLE);
}

static void check_lock(struct diagnosis *diagnosis)
{
    SCOPED_FD work = spool_folder(diagnosis->spool, AREA_WORK, "");
    struct entry lock = {.parent = work, .name = "lock", .path = "work/lock"};
    if (look(&lock) == 0)
        report_access(diagnosis, &lock, try_access(diagnosis, &lock, R_OK | W_OK), 0640);
}

static void check_folder(struct diagnosis *diagnosis, enum area area, const char *queue)
{
    const struct spool *spool = diagnosis->spool;
    bool top = !queue[0] && area != AREA_JOBS;
    SCOPED_FD parent = top ? -1 : spool_folder(spool, queue[0] ? area : AREA_WORK, "");
    struct entry entry = {.parent = top ? spool->root : parent};
    snprintf(entry.path, sizeof entry.path, "%s%s%s", spool_area_name(area), queue[0] ? "/" : "",
             queue);
    entry.name = basename(entry.path);

    int error = look(&entry);
    if (error == -ENOENT && top)
        check_root(diagnosis);
    if (error)
        return;
    if (S_ISDIR(entry.status.stx_mode)) {
        if (check_mount(diagnosis, &entry))
            report_access(diagnosis, &entry, try_folder(diagnosis, &entry, area),
                          folders_mode(area));
    } else if (!queue[0] || (area != AREA_IN && area != AREA_OUT)) { /* There it is moved away. */
        diagnosis->error = -ENOTDIR;
        problem_set(diagnosis->problem, "%s must be a folder, not a link or a file; move it away",
                    entry.path);
    }
}

int diagnose_queue(const struct spool *spool, const char *queue, struct problem *problem)
{
    struct diagnosis diagnosis = {.spool = spool, .problem = problem};
    if (statx(spool->root, ".", 0, FIELDS, &diagnosis.root) != 0)
        return 0;
    spool_user(spool, &diagnosis.user, &diagnosis.group);
    /* Backwards, since work/ tells whether the whole spool is somebody else's. */
    for (enum area area = queue[0] ? AREA_WORK : AREA_COUNT;
         area-- > 0 && diagnosis.error != -EXDEV;)
        check_folder(&diagnosis, area, queue);
    if (!queue[0])
        check_lock(&diagnosis);
    return diagnosis.error;
}

static int try_sub_folder(const struct diagnosis *diagnosis, const struct entry *entry)
{
    if (!is_reachable(&diagnosis->root, &entry->status))
        return -EXDEV;
    int error = try_folder(diagnosis, entry, AREA_IN);
    /* Here the daemon does not mend even its own. */
    return error ? error : try_access(diagnosis, entry, R_OK | W_OK | X_OK);
}

char *diagnose_sub_folder(const struct spool *spool, const char *path)
{
    struct diagnosis diagnosis = {.spool = spool};
    struct path above = names_folder("", path);
    SCOPED_FD parent = spool_folder(spool, AREA_IN, above.text);
    struct entry entry = {.parent = parent, .name = names_base(path)};
    int error = look(&entry);
    if (error == -EACCES && strchr(above.text, '/')) /* That may be listed, and not entered. */
        return diagnose_sub_folder(spool, above.text);
    if (error || statx(spool->root, ".", 0, FIELDS, &diagnosis.root) != 0)
        return NULL;
    spool_user(spool, &diagnosis.user, &diagnosis.group);
    error = try_sub_folder(&diagnosis, &entry);
    if (error == -EXDEV)
        return memory_string("it is a mount or a subvolume, and no rename can reach it; copy its "
                             "files into a plain folder");
    if (error != -EPERM && error != -EACCES)
        return NULL;

    SCOPED_BUFFER(word);
    SCOPED_BUFFER(owner);
    SCOPED_BUFFER(user);
    show_path(&word, spool, names_join(spool_area_name(AREA_IN), path).text);
    if (error == -EPERM)
        return memory_format("it is immutable or append-only; as root, run: chattr -ia %s",
                             word.data);
    const char *group = strchr(show_owner(&user, diagnosis.user, diagnosis.group), ':') + 1;
    return memory_format("it has the owner %s and the mode %04o; as its owner or root, run: chgrp "
                         "-hR %s %s && chmod -R ug+rwX,-t %s",
                         show_owner(&owner, entry.status.stx_uid, entry.status.stx_gid),
                         entry.status.stx_mode & ALLPERMS, group, word.data, word.data);
}
