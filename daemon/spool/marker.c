#include "spool/marker.h"

#include "base/io.h"
#include "spool/move.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>

#define MAX_TEXT (64 << 10)

static int folder_of(const struct marker *marker)
{
    return folders_get(marker->folders, marker->place == MARKER_HELD ? AREA_JOBS : AREA_IN);
}

static int look(struct marker *marker)
{
    struct stat status;
    int folder = folder_of(marker);
    if (folder < 0)
        return folder;
    if (fstatat(folder, marker->entry.text, &status, AT_SYMLINK_NOFOLLOW) != 0)
        return errno == ENAMETOOLONG ? -ENOENT : -errno;
    marker->size = (uint64_t)status.st_size;
    return S_ISDIR(status.st_mode) ? -ENOENT : 0;
}

/* One in in/ is the newer. */
int marker_find(struct marker *marker)
{
    marker->place = MARKER_IN_INBOX;
    snprintf(marker->entry.text, sizeof marker->entry.text, "%s%s", names_base(marker->name),
             marker->ending);
    int error = look(marker);
    if (error != -ENOENT)
        return error;

    struct label label = names_label(0, "", marker->name);
    marker->place = MARKER_HELD;
    marker->entry = names_join("", names_held_marker(&label).text);
    error = look(marker);
    if (error == -ENOENT)
        marker->place = MARKER_MISSING;
    return error == -ENOENT ? 0 : error;
}

int marker_compare(const struct marker *marker, const char *digest, enum checksum_verdict *verdict)
{
    *verdict = CHECKSUM_ABSENT;
    struct stat status;
    SCOPED_FD file = openat(folder_of(marker), marker->entry.text,
                            O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    if (file < 0 || fstat(file, &status) != 0)
        return errno == EACCES || errno == ELOOP || errno == ENXIO ? 0 : -errno;
    if (!S_ISREG(status.st_mode) || status.st_size > MAX_TEXT)
        return 0;
    char text[MAX_TEXT + 1];
    ssize_t size = io_read_at(file, text, (size_t)status.st_size, 0);
    if (size >= 0)
        *verdict = checksum_compare(text, (size_t)size, names_base(marker->name), digest);
    return size < 0 ? (int)size : 0;
}

int marker_hold(const struct marker *marker, const struct label *job)
{
    if (marker->place == MARKER_MISSING)
        return 0;
    struct file_name held = names_held_marker(job);
    int in = folders_get(marker->folders, AREA_IN), jobs = folders_get(marker->folders, AREA_JOBS);
    int error =
        marker->place == MARKER_HELD ? 0 : move_file(in, marker->entry.text, jobs, held.text);
    /* That of a claim which was cut short. The caller tries again, with another id. */
    if (error == -EEXIST) {
        error = marker_file(marker->folders, job, AREA_DONE);
        return error ? error : -ENOENT;
    }
    /* A power cut must not keep the file's rename and lose this one. */
    enum sync_method method = spool_sync_method(marker->folders->spool);
    if (!error && method != SYNC_ORDERED)
        error = sync_folder(method, jobs);
    return !error && method == SYNC_CAUTIOUS ? sync_folder(method, in) : error;
}

void marker_release(const struct marker *marker, const struct label *job)
{
    if (marker->place == MARKER_IN_INBOX)
        (void)!move_file(folders_get(marker->folders, AREA_JOBS), names_held_marker(job).text,
                         folders_get(marker->folders, AREA_IN), marker->entry.text);
}

/* If the job's own has been filed, a held one is that of the next file of its name. */
int marker_file(struct folders *folders, const struct label *job, enum area area)
{
    int error = move_file(folders_get(folders, AREA_JOBS), names_held_marker(job).text,
                          folders_get(folders, area), names_filed_marker(job).text);
    return error == -ENOENT || error == -EEXIST ? 0 : error;
}
