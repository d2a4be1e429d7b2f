#include "spool/deliver.h"

#include "base/io.h"
#include "base/memory.h"
#include "spool/folders.h"
#include "spool/move.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* One syncfs is far cheaper than a sync of each of many files, but it also waits for whatever other
 * programs have written. A few jobs are not made to wait for that. */
#define FEW 4

/* A result this large is not started on a disk without room, lest it squeeze out smaller ones. */
#define BULKY ((size_t)64 << 10)

/* One queue's share of a group. Each folder is synced once for all the files that were put in it.
 */
struct share {
    struct folders folders;
    bool synced[AREA_COUNT];
    int sync_errors[AREA_COUNT];
};

struct group {
    struct share *shares;
    size_t share_count;
    bool together; /* Its drafts are synced by one syncfs. */
    bool synced;
    int sync_error;
};

typedef int step_function(struct group *group, struct share *share, struct delivery *delivery);

static enum area filing_area(const struct delivery *delivery)
{
    return delivery->failed ? AREA_FAILED : AREA_DONE;
}

static int sync_once(struct share *share, enum area area)
{
    if (!share->synced[area]) {
        int folder = folders_get(&share->folders, area);
        share->sync_errors[area] = folder < 0 ? folder : fsync(folder) == 0 ? 0 : -errno;
        share->synced[area] = true;
    }
    return share->sync_errors[area];
}

/* Few producers sync what they drop, and done/ must hold it whole. This also puts the claim on disk
 * ahead of the draft: a draft alone would pass for a committed one. */
static int sync_input(int jobs, const struct label *label)
{
    struct file_name name = names_input(label);
    struct stat status;
    if (fstatat(jobs, name.text, &status, AT_SYMLINK_NOFOLLOW) != 0)
        return -errno;
    if (!S_ISREG(status.st_mode))
        return fsync(jobs) == 0 ? 0 : -errno;
    SCOPED_FD fd = openat(jobs, name.text, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (fd >= 0)
        return fsync(fd) == 0 ? 0 : -errno;
    /* Nothing else reaches the bytes of a file that may not be opened. */
    return (errno == EACCES || errno == EPERM) && syncfs(jobs) == 0 ? 0 : -errno;
}

static int write_draft(int jobs, const struct delivery *delivery, bool sync)
{
    uint64_t id = delivery->label.id;
    const struct timespec times[2] = {{.tv_nsec = UTIME_OMIT},
                                      {(time_t)(id / 1000000), (long)(id % 1000000 * 1000)}};
    int fd = openat(jobs, names_draft(&delivery->label, delivery->failed).text,
                    O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0640);
    if (fd < 0)
        return -errno;
    int error = io_write(fd, delivery->data, delivery->size);
    futimens(fd, times); /* If the mount will not, a set-aside name just has another id. */
    if (!error && sync && fsync(fd) != 0)
        error = -errno;
    if (close(fd) != 0 && !error)
        error = -errno; /* A network mount may report a failed write only now. */
    return error;
}

/* Gives the space back. If it fails, claim_resume() will try again. */
static int discard_draft(int jobs, const struct delivery *delivery, int error)
{
    unlinkat(jobs, names_draft(&delivery->label, delivery->failed).text, 0);
    return error;
}

static int draft(struct group *group, struct share *share, struct delivery *delivery)
{
    int jobs = folders_get(&share->folders, delivery->area = AREA_JOBS);
    if (jobs < 0)
        return jobs;
    if (delivery->size > BULKY && !spool_has_room(share->folders.spool, delivery->size))
        return -ENOSPC;
    int error = group->together ? 0 : sync_input(jobs, &delivery->label);
    if (!error)
        error = write_draft(jobs, delivery, !group->together);
    return error ? discard_draft(jobs, delivery, error) : 0;
}

/* After a failed sync the kernel may have dropped the data, and a second sync would not say so. The
 * only safe course is to write it all again. */
static int sync_draft(struct group *group, struct share *share, struct delivery *delivery)
{
    int jobs = folders_get(&share->folders, AREA_JOBS);
    if (group->together && !group->synced) {
        group->sync_error = syncfs(jobs) == 0 ? 0 : -errno;
        group->synced = true;
    }
    int error = group->together ? group->sync_error : sync_once(share, AREA_JOBS);
    return error ? discard_draft(jobs, delivery, error) : 0;
}

/* A rename can take effect and still report failure, on a network mount. Since nothing else removes
 * files from work/jobs/, one that is no longer there has been moved. */
static int move_out_of_jobs(struct share *share, const char *from, enum area area, const char *to)
{
    int jobs = folders_get(&share->folders, AREA_JOBS);
    int error = move_file(jobs, from, folders_get(&share->folders, area), to);
    if (error == -ENOENT && jobs >= 0 &&
        fstatat(jobs, from, &(struct stat){0}, AT_SYMLINK_NOFOLLOW) != 0 && errno == ENOENT)
        return 0;
    return error;
}

static int file_input(struct group *group, struct share *share, struct delivery *delivery)
{
    (void)group;
    struct file_name name = names_input(&delivery->label);
    int error =
        move_out_of_jobs(share, name.text, delivery->area = filing_area(delivery), name.text);
    /* Only if the clock was set back can an id have been used before. */
    for (struct label other = delivery->label; error == -EEXIST;) {
        other.id++;
        error = move_out_of_jobs(share, name.text, delivery->area, names_input(&other).text);
    }
    return error;
}

/* Without this, a power cut could undo the commit of a job whose result has been seen. */
static int sync_filed(struct group *group, struct share *share, struct delivery *delivery)
{
    (void)group;
    return sync_once(share, delivery->area = filing_area(delivery));
}

static int publish(struct group *group, struct share *share, struct delivery *delivery)
{
    (void)group;
    struct file_name from = names_draft(&delivery->label, delivery->failed);
    struct file_name to = names_outcome(&delivery->label, delivery->failed);
    int error = move_out_of_jobs(share, from.text, delivery->area = AREA_OUT, to.text);
    if (error != -EEXIST)
        return error;
    error = move_outcomes_aside(folders_get(&share->folders, AREA_OUT), &delivery->label);
    return error ? error : move_out_of_jobs(share, from.text, AREA_OUT, to.text);
}

/* So that a power cut does not hide a result until the next start. If the sync fails, that is the
 * worst that can come of it. */
static int sync_published(struct group *group, struct share *share, struct delivery *delivery)
{
    (void)group, (void)delivery;
    sync_once(share, AREA_OUT);
    return 0;
}

static struct share *find_share(struct group *group, struct spool *spool, const char *queue)
{
    for (size_t i = 0; i < group->share_count; i++)
        if (strcmp(group->shares[i].folders.queue, queue) == 0)
            return &group->shares[i];
    struct share *share = &group->shares[group->share_count++];
    *share = (struct share){.folders = {.spool = spool, .queue = queue}};
    return share;
}

void deliver_group(struct spool *spool, struct delivery *const *deliveries, size_t count)
{
    static const struct {
        enum step from, to;
        step_function *run;
    } passes[] = {
        {STEP_DRAFT, STEP_DRAFT, draft},          {STEP_DRAFT, STEP_FILE, sync_draft},
        {STEP_FILE, STEP_SYNC_FILED, file_input}, {STEP_SYNC_FILED, STEP_PUBLISH, sync_filed},
        {STEP_PUBLISH, STEP_DONE, publish},       {STEP_DONE, STEP_DONE, sync_published},
    };
    struct group group = {
        .shares = memory_resize(NULL, count, sizeof(struct share)),
        .together = count > FEW && spool_has_syncfs(spool),
    };
    struct share **share_of = memory_resize(NULL, count, sizeof(struct share *));
    for (size_t i = 0; i < count; i++) {
        share_of[i] = find_share(&group, spool, deliveries[i]->label.queue);
        deliveries[i]->error = 0;
    }

    /* Each pass is over for the whole group before the next begins. */
    for (size_t pass = 0; pass < COUNT_OF(passes); pass++) {
        for (size_t i = 0; i < count; i++) {
            struct delivery *delivery = deliveries[i];
            if (delivery->error || delivery->step != passes[pass].from)
                continue;
            delivery->error = passes[pass].run(&group, share_of[i], delivery);
            if (!delivery->error)
                delivery->step = passes[pass].to;
        }
    }

    for (size_t i = 0; i < group.share_count; i++)
        folders_close(&group.shares[i].folders);
    free(group.shares);
    free(share_of);
}
