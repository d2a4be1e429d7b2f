#include "spool/deliver.h"

#include "base/io.h"
#include "base/memory.h"
#include "spool/acl.h"
#include "spool/folders.h"
#include "spool/history.h"
#include "spool/ids.h"
#include "spool/listing.h"
#include "spool/marker.h"
#include "spool/move.h"
#include "spool/state.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* A result this large is not started on a disk without room, lest it squeeze out smaller ones. */
#define BULKY ((size_t)64 << 10)

/* With more parts than this, each keeps its folders open for one step only. */
#define MAX_OPEN_PARTS 64

/* A sync that is made once in a pass, for all the deliveries that need it. */
struct sync {
    size_t pass; /* The last that made it. */
    int error;
};

/* The deliveries of a group that have one folder. */
struct part {
    const struct label *first; /* Of its jobs. */
    char *path;
    struct folders folders;
    struct sync syncs[AREA_COUNT];
    struct buffer acl; /* Of out/, once it has been read. */
    bool has_read_acl;
    struct history_writer *history;
};

struct group {
    struct part *parts;
    size_t part_count;
    struct parent parent;             /* For all of them, within one pass. */
    struct history_writer *histories; /* One for each queue. */
    size_t history_count;
    uint64_t now; /* ms since 1970 */
    size_t pass;  /* From 1. */
    enum sync_method method;
    bool together;       /* Its drafts and inputs are synced by one syncfs. */
    bool parts_together; /* So are its folders. */
    struct sync sync;    /* Of the whole file system. */
    struct part *anchor; /* See open_anchor(). */
};

typedef int step_function(struct group *group, struct part *part, struct delivery *delivery);

static enum area filing_area(const struct delivery *delivery)
{
    return delivery->failed ? AREA_FAILED : AREA_DONE;
}

static struct file_name draft_name(const struct delivery *delivery)
{
    return delivery->redirected ? names_redirected_draft(&delivery->label)
                                : names_draft(&delivery->label, delivery->failed);
}

static struct file_name outcome_name(const struct delivery *delivery)
{
    return delivery->redirected ? delivery->result
                                : names_outcome(&delivery->label, delivery->failed);
}

bool deliver_redirect(struct delivery *delivery, const struct workflow *workflow)
{
    delivery->redirected = true;
    memcpy(delivery->next, workflow->next, sizeof delivery->next);
    return workflow_name_result(workflow, &delivery->label, &delivery->result);
}

struct label deliver_next_job(const struct delivery *delivery)
{
    return names_relabel(&delivery->label, delivery->next, delivery->result.text);
}

struct path deliver_outcome_path(const struct delivery *delivery)
{
    if (!delivery->next[0])
        return spool_job_path(AREA_OUT, &delivery->label, outcome_name(delivery));
    struct label next = deliver_next_job(delivery);
    return spool_job_path(AREA_JOBS, &next, names_input(&next));
}

static int sync_once(struct group *group, struct part *part, enum area area, bool whole)
{
    int folder = folders_get(&part->folders, area);
    if (folder < 0)
        return folder;
    struct sync *sync = whole ? &group->sync : &part->syncs[area];
    if (sync->pass != group->pass)
        *sync = (struct sync){group->pass, whole ? sync_file_system(folder)
                                                 : sync_folder(group->method, folder)};
    return sync->error;
}

/* The new name first, so that no power cut leaves a file with neither. */
static int sync_renames(struct group *group, struct part *part, enum area from, enum area to)
{
    int error = sync_once(group, part, to, group->parts_together);
    if (!error)
        error = spool_sync_folders(part->folders.spool);
    if (error || group->method != SYNC_CAUTIOUS)
        return error;
    /* A job that has been claimed goes on, whatever somebody has done to its folder in in/. */
    int source = folders_get(&part->folders, from);
    if (from == AREA_IN && (source == -ENOENT || source == -ENOTDIR || source == -EACCES))
        return 0;
    return sync_once(group, part, from, false);
}

static int record_id(struct group *group, struct part *part, struct delivery *delivery)
{
    (void)group;
    delivery->area = AREA_JOBS;
    return ids_record(part->folders.spool, delivery->label.id);
}

/* A draft that reached the disk without its claim would pass for a committed one. */
static int sync_claim(struct group *group, struct part *part, struct delivery *delivery)
{
    delivery->area = AREA_JOBS;
    return group->method == SYNC_ORDERED ? 0 : sync_renames(group, part, AREA_IN, AREA_JOBS);
}

/* A syncfs is silent about a failure that came before its descriptor was opened, if another sync
 * has reported it. So one part's folders stay open from before the group's first write. */
static int open_anchor(struct group *group, struct part *part, struct delivery *delivery)
{
    if (!group->together || group->anchor)
        return 0;
    int jobs = folders_get(&part->folders, delivery->area = AREA_JOBS);
    if (jobs < 0)
        return jobs;
    group->anchor = part;
    return 0;
}

static int add_record(struct group *group, struct part *part, struct delivery *delivery)
{
    const struct label *job = &delivery->label;
    struct path input = spool_job_path(filing_area(delivery), job, names_input(job));
    struct path result = deliver_outcome_path(delivery);
    struct record record = delivery->record;
    record.id = job->id;
    record.name = job->name;
    record.finished = group->now;
    record.started = group->now > record.started ? group->now - record.started : 0;
    record.arrived = delivery->stamp.changed > 0 ? (uint64_t)delivery->stamp.changed / 1000000 : 0;
    if (record.arrived > record.started)
        record.arrived = record.started;
    record.input_size = delivery->stamp.size;
    record.result_size = delivery->size;
    record.input = input.text;
    record.result = result.text;
    history_add(part->history, &record);
    return 0;
}

static int write_record(struct group *group, struct part *part, struct delivery *delivery)
{
    delivery->area = AREA_WORK;
    return history_write(part->history, part->folders.spool, !group->together);
}

/* Returns a descriptor or a negative errno: -EINVAL for what is not a regular file. */
static int open_input(int jobs, const struct label *label)
{
    struct file_name name = names_input(label);
    struct stat status;
    if (fstatat(jobs, name.text, &status, AT_SYMLINK_NOFOLLOW) != 0)
        return -errno;
    if (!S_ISREG(status.st_mode))
        return -EINVAL;
    int fd = openat(jobs, name.text, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    return fd < 0 ? -errno : fd;
}

/* Few producers sync what they drop, and done/ must hold it whole. */
static int sync_input(const struct group *group, int jobs, int input)
{
    if (input >= 0)
        return fsync(input) == 0 ? 0 : -errno;
    if (input == -EINVAL)
        return sync_folder(group->method, jobs);
    /* Nothing else reaches the bytes of a file that may not be opened. */
    return input == -EACCES || input == -EPERM ? sync_file_system(jobs) : input;
}

/* Dates the draft by its id. If the mount will not, a set-aside name just has another id. */
static int finish_draft(const struct part *part, int fd, const struct delivery *delivery)
{
    int error = delivery->next[0] ? 0 : acl_inherit(fd, &part->acl);
    if (error)
        return error;
    struct timespec times[2];
    ids_to_times(delivery->label.id, times);
    futimens(fd, times);
    return 0;
}

/* Leaves the draft open, unless a syncfs will do for it. */
static int write_draft(const struct group *group, const struct part *part, int jobs,
                       struct delivery *delivery)
{
    struct file_name name = draft_name(delivery);
    /* A file that was made in the spool needs only a name. Its write-back has begun, and only a
     * sync of its own descriptor is sure to tell if that failed. */
    if (delivery->in_file &&
        linkat(AT_FDCWD, io_path(delivery->file).text, jobs, name.text, AT_SYMLINK_FOLLOW) == 0) {
        int error = finish_draft(part, delivery->file, delivery);
        return error || fsync(delivery->file) == 0 ? error : -errno;
    }

    if (delivery->size > BULKY && !spool_has_room(part->folders.spool, delivery->size))
        return -ENOSPC;
    SCOPED_FD fd = openat(jobs, name.text, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0640);
    if (fd < 0)
        return -errno;
    int error = delivery->in_file ? io_copy(fd, delivery->file, delivery->size)
                                  : io_write(fd, delivery->data, delivery->size);
    if (!error)
        error = finish_draft(part, fd, delivery);
    if (error || group->together) /* An overlay may report a failed write only at the close. */
        return error || close(io_take(&fd)) == 0 ? error : -errno;
    sync_start(fd);
    delivery->draft = io_take(&fd);
    return 0;
}

/* Gives the space back. If it fails, claim_check() will try again. */
static int discard_draft(int jobs, const struct delivery *delivery, int error)
{
    unlinkat(jobs, draft_name(delivery).text, 0);
    return error;
}

static int read_acl(struct group *group, struct part *part, struct delivery *delivery)
{
    if (part->has_read_acl)
        return 0;
    /* Not the part's own, which would stay open while descriptors may be short. */
    SCOPED_FOLDERS folders = {part->folders.spool, part->path, .parent = &group->parent};
    int error = acl_read_default(&part->acl, folders_get(&folders, delivery->area = AREA_OUT));
    part->has_read_acl = !error;
    return error;
}

/* Whether all of a group's files are started before any is synced: see sync_start(). */
static bool is_windowed(enum sync_method method, bool together)
{
    return method == SYNC_ORDERED && !together;
}

/* Ends what draft() has begun. */
static int sync_files(struct group *group, struct part *part, struct delivery *delivery)
{
    int jobs = folders_get(&part->folders, delivery->area = AREA_JOBS);
    int error = delivery->draft >= 0 ? sync_and_close(&delivery->draft) : 0;
    if (!error)
        error = jobs < 0 ? jobs : sync_input(group, jobs, delivery->input);
    io_close(&delivery->input);
    return error ? discard_draft(jobs, delivery, error) : 0;
}

static int draft(struct group *group, struct part *part, struct delivery *delivery)
{
    int jobs = folders_get(&part->folders, delivery->area = AREA_JOBS);
    if (jobs < 0)
        return jobs;
    int error = write_draft(group, part, jobs, delivery);
    if (error || group->together)
        return error ? discard_draft(jobs, delivery, error) : 0;
    if ((delivery->input = open_input(jobs, &delivery->label)) >= 0)
        sync_start(delivery->input);
    return is_windowed(group->method, group->together) ? 0 : sync_files(group, part, delivery);
}

static int sync_started(struct group *group, struct part *part, struct delivery *delivery)
{
    return is_windowed(group->method, group->together) ? sync_files(group, part, delivery) : 0;
}

/* A job that is committed without its record would never get one. */
static int sync_record(struct group *group, struct part *part, struct delivery *delivery)
{
    int error = group->together ? 0 : history_sync(part->history, part->folders.spool);
    if (!error)
        return 0;
    delivery->area = AREA_WORK;
    return discard_draft(folders_get(&part->folders, AREA_JOBS), delivery, error);
}

/* The draft's own fsync will not do for its name: a fast commit of ext4 drops the first link of a
 * file that was made without one.
 *
 * After a failed sync the kernel may have dropped the data, and a second sync would not say so. The
 * only safe course is to write it all again. */
static int sync_draft(struct group *group, struct part *part, struct delivery *delivery)
{
    int jobs = folders_get(&part->folders, AREA_JOBS);
    int error = group->together ? sync_once(group, group->anchor, AREA_JOBS, true)
                                : sync_once(group, part, AREA_JOBS, false);
    return error ? discard_draft(jobs, delivery, error) : 0;
}

static bool is_same_file(int folder, const char *name, int other_folder, const char *other_name)
{
    struct stat one, other;
    return fstatat(folder, name, &one, AT_SYMLINK_NOFOLLOW) == 0 && one.st_nlink > 1 &&
           fstatat(other_folder, other_name, &other, AT_SYMLINK_NOFOLLOW) == 0 &&
           one.st_ino == other.st_ino;
}

static int move_out_of_jobs(int jobs, const char *from, int folder, const char *to)
{
    int error = move_file(jobs, from, folder, to);
    /* A rename can take effect and still report failure, on a network mount. Since nothing else
     * removes files from work/jobs/, one that is no longer there has been moved. */
    if ((error == -ENOENT || error == -EEXIST) && jobs >= 0 &&
        fstatat(jobs, from, &(struct stat){0}, AT_SYMLINK_NOFOLLOW) != 0 && errno == ENOENT)
        return 0;
    /* On btrfs, a power cut after a consumer's fsync of out/ leaves a result under both names. */
    if (error == -EEXIST && is_same_file(jobs, from, folder, to))
        return unlinkat(jobs, from, 0) == 0 ? 0 : -errno;
    return error;
}

/* The result must be that of the bytes that are filed, and somebody may have written to the input
 * through another link. An input that is not there has been filed, by a try that reported failure.
 */
static int check_unchanged(int jobs, const char *name, struct delivery *delivery)
{
    struct stat status;
    delivery->area = AREA_JOBS;
    if (jobs < 0 || fstatat(jobs, name, &status, AT_SYMLINK_NOFOLLOW) != 0)
        return jobs < 0 ? jobs : errno == ENOENT ? 0 : -errno;
    struct stamp stamp = stamp_of(&status);
    if (stamp_has_same_bytes(&stamp, &delivery->stamp))
        return 0;
    delivery->step = STEP_DRAFT;
    return discard_draft(jobs, delivery, -ESTALE);
}

static int file_input(struct group *group, struct part *part, struct delivery *delivery)
{
    (void)group;
    struct file_name name = names_input(&delivery->label);
    int jobs = folders_get(&part->folders, AREA_JOBS);
    int error = check_unchanged(jobs, name.text, delivery);
    if (error)
        return error;
    int folder = folders_get(&part->folders, delivery->area = filing_area(delivery));
    error = move_out_of_jobs(jobs, name.text, folder, name.text);
    /* Only if the record of the last id was lost can an id have been used before. */
    for (struct label other = delivery->label; error == -EEXIST;) {
        other.id++;
        error = move_out_of_jobs(jobs, name.text, folder, names_input(&other).text);
    }
    return error;
}

static int file_marker(struct group *group, struct part *part, struct delivery *delivery)
{
    (void)group;
    delivery->area = filing_area(delivery);
    return delivery->has_marker ? marker_file(&part->folders, &delivery->label, delivery->area) : 0;
}

/* Without this, a power cut could undo the commit of a job whose result has been seen. */
static int sync_filed(struct group *group, struct part *part, struct delivery *delivery)
{
    return sync_renames(group, part, AREA_JOBS, delivery->area = filing_area(delivery));
}

/* The btrfs case above, for a result that may since have been set aside, or that got its name
 * under other settings. Returns 1 if the folder has the draft under any name. */
static int find_second_name(int jobs, const char *draft, int folder)
{
    SCOPED_LISTING(listing);
    struct stat status;
    if (jobs < 0 || fstatat(jobs, draft, &status, AT_SYMLINK_NOFOLLOW) != 0)
        return jobs < 0 ? jobs : errno == ENOENT ? 0 : -errno;
    int error = status.st_nlink > 1 ? listing_read(&listing, folder) : 0;
    for (size_t i = 0; i < listing.count; i++)
        if (listing.entries[i].inode == status.st_ino)
            return 1;
    return error;
}

static int move_into_out(int jobs, int out, const struct delivery *delivery)
{
    struct file_name from = draft_name(delivery), to = outcome_name(delivery);
    int error = move_out_of_jobs(jobs, from.text, out, to.text);
    if (error != -EEXIST)
        return error;
    error = move_outcomes_aside(out, &delivery->label, delivery->redirected ? to.text : NULL);
    return error ? error : move_out_of_jobs(jobs, from.text, out, to.text);
}

/* With this one rename, a job of this queue ends and one of the next has been claimed. */
static int hand_over(struct spool *spool, int jobs, const struct delivery *delivery)
{
    struct label next = deliver_next_job(delivery);
    struct path path = names_folder(next.queue, next.name);
    SCOPED_FOLDERS folders = {.spool = spool, .path = path.text};
    return move_out_of_jobs(jobs, draft_name(delivery).text, folders_get(&folders, AREA_JOBS),
                            names_input(&next).text);
}

static int publish(struct group *group, struct part *part, struct delivery *delivery)
{
    (void)group;
    struct spool *spool = part->folders.spool;
    int jobs = folders_get(&part->folders, AREA_JOBS), out = folders_get(&part->folders, AREA_OUT);
    delivery->area = delivery->next[0] ? AREA_JOBS : AREA_OUT;
    if (!delivery->redirected)
        return move_into_out(jobs, out, delivery);

    int found = find_second_name(jobs, draft_name(delivery).text, out);
    if (found > 0)
        delivery->next[0] = '\0';
    if (found)
        return found < 0 ? found : unlinkat(jobs, draft_name(delivery).text, 0) == 0 ? 0 : -errno;
    if (delivery->next[0])
        return hand_over(spool, jobs, delivery);
    pthread_mutex_lock(&spool->mutex);
    int error = move_into_out(jobs, out, delivery);
    pthread_mutex_unlock(&spool->mutex);
    return error;
}

/* So that a power cut does not hide a result until the next start. If the sync fails, that is the
 * worst that can come of it. A hand-over is synced by the next queue, as its claim; but where that
 * takes both folders, only this queue knows the first. */
static int sync_published(struct group *group, struct part *part, struct delivery *delivery)
{
    if (!delivery->next[0]) {
        sync_renames(group, part, AREA_JOBS, AREA_OUT);
        return 0;
    }
    if (group->method != SYNC_CAUTIOUS)
        return 0;
    struct label next = deliver_next_job(delivery);
    SCOPED_FD folder = spool_job_folder(part->folders.spool, AREA_JOBS, &next);
    int error = sync_folder(group->method, folder);
    if (!error)
        error = sync_once(group, part, AREA_JOBS, false);
    delivery->step = error ? STEP_PUBLISH : STEP_DONE;
    return error;
}

static struct history_writer *find_history(struct group *group, const char *queue)
{
    for (size_t i = 0; i < group->history_count; i++)
        if (strcmp(group->histories[i].queue, queue) == 0)
            return &group->histories[i];
    group->histories[group->history_count] = (struct history_writer){.queue = queue};
    return &group->histories[group->history_count++];
}

static struct part *find_part(struct group *group, struct spool *spool, const struct label *label)
{
    for (size_t i = group->part_count; i-- > 0;)
        if (strcmp(group->parts[i].first->queue, label->queue) == 0 &&
            names_share_folder(group->parts[i].first->name, label->name))
            return &group->parts[i];
    char *path = memory_string(names_folder(label->queue, label->name).text);
    struct part *part = &group->parts[group->part_count++];
    *part = (struct part){label, path, .folders = {spool, path, .parent = &group->parent}};
    part->history = find_history(group, label->queue);
    return part;
}

static void run_passes(struct spool *spool, struct delivery *const *deliveries, size_t count,
                       bool together)
{
    static const struct {
        enum step from, to;
        step_function *run;
    } passes[] = {
        {STEP_DRAFT, STEP_DRAFT, record_id},
        {STEP_DRAFT, STEP_DRAFT, sync_claim},
        {STEP_DRAFT, STEP_DRAFT, read_acl},
        {STEP_DRAFT, STEP_DRAFT, open_anchor},
        {STEP_DRAFT, STEP_DRAFT, add_record},
        {STEP_DRAFT, STEP_DRAFT, write_record},
        {STEP_DRAFT, STEP_DRAFT, draft},
        {STEP_DRAFT, STEP_DRAFT, sync_started},
        {STEP_DRAFT, STEP_DRAFT, sync_record},
        {STEP_DRAFT, STEP_FILE, sync_draft},
        {STEP_FILE, STEP_SYNC_FILED, file_input},
        {STEP_SYNC_FILED, STEP_SYNC_FILED, file_marker},
        {STEP_SYNC_FILED, STEP_PUBLISH, sync_filed},
        {STEP_PUBLISH, STEP_DONE, publish},
        {STEP_DONE, STEP_DONE, sync_published},
    };
    struct group group = {
        .parts = memory_resize(NULL, count, sizeof(struct part)),
        .histories = memory_resize(NULL, count, sizeof(struct history_writer)),
        .now = history_now(),
        .method = spool_sync_method(spool),
        .together = together,
    };
    struct part **part_of = memory_resize(NULL, count, sizeof(struct part *));
    for (size_t i = 0; i < count; i++) {
        part_of[i] = find_part(&group, spool, &deliveries[i]->label);
        deliveries[i]->error = 0;
        deliveries[i]->draft = deliveries[i]->input = -1;
    }
    group.parts_together = together && sync_is_shared(group.method, group.part_count);

    /* Each pass is over for the whole group before the next begins. */
    for (size_t pass = 0; pass < COUNT_OF(passes); pass++) {
        group.pass++;
        for (size_t i = 0; i < count; i++) {
            struct delivery *delivery = deliveries[i];
            if (delivery->error || delivery->step != passes[pass].from)
                continue;
            delivery->error = passes[pass].run(&group, part_of[i], delivery);
            if (!delivery->error)
                delivery->step = passes[pass].to;
            if (group.part_count > MAX_OPEN_PARTS && part_of[i] != group.anchor)
                folders_close(&part_of[i]->folders);
        }
        folders_close_parent(&group.parent); /* A consumer may take it away during a sync. */
    }

    for (size_t i = 0; i < group.part_count; i++) {
        folders_close(&group.parts[i].folders);
        free(group.parts[i].path);
        buffer_free(&group.parts[i].acl);
    }
    for (size_t i = 0; i < group.history_count; i++)
        history_close(&group.histories[i]);
    free(group.histories);
    free(group.parts);
    free(part_of);
}

void deliver_group(struct spool *spool, struct delivery *const *deliveries, size_t count)
{
    while (count > 0) {
        enum sync_method method = spool_sync_method(spool);
        bool together = sync_is_shared(method, count);
        size_t taken = is_windowed(method, together) ? sync_window(count) : count;
        run_passes(spool, deliveries, taken, together);
        deliveries += taken;
        count -= taken;
    }
}
