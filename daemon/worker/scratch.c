#include "worker/scratch.h"

#include "base/io.h"
#include "base/memory.h"
#include "base/path.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#define FOLDER (O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC)

static const char *const names[SCRATCH_FOLDERS] = {"home", "files"};

/* A job may have taken away the owner's `rights`. */
static DIR *open_folder(int parent, const char *name, mode_t rights)
{
    SCOPED_FD fd = openat(parent, name, O_PATH | FOLDER);
    struct stat status;
    if (fd < 0 || fstat(fd, &status) != 0)
        return NULL;
    if ((status.st_mode & rights) != rights)
        chmod(io_path(fd).text, status.st_mode | rights);
    return opendir(io_path(fd).text);
}

static const char *next_name(DIR *folder)
{
    for (const struct dirent *entry; folder && (entry = readdir(folder));)
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
            return entry->d_name;
    return NULL;
}

struct removal {
    int top;
    bool found, progressed;
};

/* What lies too deep to recurse into is moved to the top, for the next pass. */
static void remove_below(struct removal *removal, int parent, const char *name, int depth)
{
    DIR *folder = open_folder(parent, name, S_IRWXU);
    struct stat status;
    if (!folder) {
        removal->found = true;
        return;
    }
    if (depth > SCRATCH_MAX_DEPTH && fstat(dirfd(folder), &status) == 0) {
        char moved[32];
        snprintf(moved, sizeof moved, "%ju", (uintmax_t)status.st_ino);
        removal->progressed |= renameat(parent, name, removal->top, moved) == 0;
    }
    for (const char *entry; depth <= SCRATCH_MAX_DEPTH && (entry = next_name(folder));) {
        bool removed = unlinkat(dirfd(folder), entry, 0) == 0;
        if (!removed)
            remove_below(removal, dirfd(folder), entry, depth + 1);
        removal->found = true;
        removal->progressed |= removed || unlinkat(dirfd(folder), entry, AT_REMOVEDIR) == 0;
    }
    closedir(folder);
}

static bool make_empty(int folder)
{
    struct removal removal;
    do {
        removal = (struct removal){.top = folder};
        remove_below(&removal, folder, ".", 0);
    } while (removal.progressed);
    return !removal.found;
}

/* A worker holds the lock for as long as it lives. */
static void remove_abandoned(const char *parent)
{
    DIR *folder = opendir(parent);
    for (const char *name; (name = next_name(folder));) {
        if (strncmp(name, SCRATCH_PREFIX, strlen(SCRATCH_PREFIX)) != 0)
            continue;
        SCOPED_FD root = openat(dirfd(folder), name, O_RDONLY | FOLDER);
        struct stat status;
        if (root >= 0 && fstat(root, &status) == 0 && status.st_uid == geteuid() &&
            flock(root, LOCK_EX | LOCK_NB) == 0 && make_empty(root))
            unlinkat(dirfd(folder), name, AT_REMOVEDIR);
    }
    if (folder)
        closedir(folder);
}

static int make_folders(struct scratch *scratch, const char *parent, size_t count)
{
    snprintf(scratch->path, sizeof scratch->path, "%.4000s/" SCRATCH_PREFIX "XXXXXX", parent);
    if (!mkdtemp(scratch->path))
        return -errno;
    scratch->root = open(scratch->path, O_RDONLY | FOLDER);
    bool made = scratch->root >= 0 && flock(scratch->root, LOCK_EX) == 0;
    for (size_t i = 0; i < count && made; i++) {
        scratch->count++;
        scratch->paths[i] = memory_format("%s/%s", scratch->path, names[i]);
        made = mkdirat(scratch->root, names[i], S_IRWXU) == 0 &&
               (scratch->folders[i] = openat(scratch->root, names[i], O_RDONLY | FOLDER)) >= 0;
    }
    int error = made ? 0 : -errno;
    if (error)
        scratch_close(scratch);
    return error;
}

void scratch_open(struct scratch *scratch, const char *parent, bool with_files)
{
    *scratch = (struct scratch){.root = -1, .folders = {-1, -1}};
    char real[PATH_MAX];
    if (!realpath(parent, real)) {
        scratch->root = -errno;
        return;
    }
    remove_abandoned(real);
    /* Until it is locked, another worker may take the new folder for an abandoned one. */
    int error = -ENOENT;
    for (int tries = 0; tries < 10 && error == -ENOENT; tries++)
        error = make_folders(scratch, real, with_files ? SCRATCH_FOLDERS : 1);
    if (error)
        scratch->root = error;
}

void scratch_close(struct scratch *scratch)
{
    for (size_t i = 0; i < scratch->count; i++) {
        io_close(&scratch->folders[i]);
        free(scratch->paths[i]);
    }
    scratch->count = 0;
    if (scratch->root >= 0 && make_empty(scratch->root))
        rmdir(scratch->path);
    io_close(&scratch->root);
}

bool scratch_clear(const struct scratch *scratch)
{
    for (size_t i = 0; i < scratch->count; i++) {
        int folder = scratch->folders[i];
        struct stat status;
        if (fstat(folder, &status) != 0 ||
            ((status.st_mode & ALLPERMS) != S_IRWXU && fchmod(folder, S_IRWXU) != 0) ||
            !make_empty(folder))
            return false;
    }
    return true;
}

bool scratch_contains(const struct scratch *scratch, const char *path)
{
    for (size_t i = 0; i < scratch->count; i++)
        if (path_is_within(path, scratch->paths[i]))
            return true;
    return false;
}

static void measure(int parent, const char *name, int depth, struct scratch_usage *usage)
{
    DIR *folder = open_folder(parent, name, S_IRUSR | S_IXUSR);
    if (depth > SCRATCH_MAX_DEPTH)
        usage->files = SCRATCH_MAX_FILES + 1;
    for (const char *entry; usage->files <= SCRATCH_MAX_FILES && (entry = next_name(folder));) {
        struct stat status;
        if (fstatat(dirfd(folder), entry, &status, AT_SYMLINK_NOFOLLOW) != 0)
            continue;
        usage->files++;
        usage->size += (uint64_t)status.st_blocks * S_BLKSIZE;
        if (S_ISDIR(status.st_mode))
            measure(dirfd(folder), entry, depth + 1, usage);
    }
    if (folder)
        closedir(folder);
}

struct scratch_usage scratch_measure(const struct scratch *scratch)
{
    struct scratch_usage usage = {0};
    for (size_t i = 0; i < scratch->count; i++)
        measure(AT_FDCWD, scratch->paths[i], 0, &usage);
    return usage;
}

bool scratch_disk_full(const struct scratch *scratch)
{
    struct statvfs disk;
    return fstatvfs(scratch->root, &disk) == 0 && disk.f_blocks > 0 &&
           (disk.f_bavail * disk.f_frsize < (256 << 10) || (disk.f_files > 0 && !disk.f_favail));
}
