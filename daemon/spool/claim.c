#include "spool/claim.h"

#include "spool/ids.h"
#include "spool/mark.h"
#include "spool/move.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

/* Times beyond the year 2262 wrap, which does a stamp no harm. */
static int64_t nanoseconds(struct timespec time)
{
    return (int64_t)((uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec);
}

static void note_error(struct sighting *sighting, int error)
{
    bool gone = error == -ENOENT || error == -ENOTDIR;
    sighting->finding = gone ? FINDING_GONE : FINDING_STUCK;
    sighting->error = error;
}

/* Returns whether there is a file to go on with. */
static bool note_status(struct sighting *sighting, int error, const struct stat *status)
{
    if (error || S_ISDIR(status->st_mode)) {
        note_error(sighting, error ? error : -ENOENT);
        return false;
    }
    struct stamp stamp = {status->st_ino, (uint64_t)status->st_size, nanoseconds(status->st_mtim),
                          nanoseconds(status->st_ctim)};
    /* Claiming or filing one link changes the time of change of all the others. */
    if (status->st_nlink > 1)
        sighting->stamp.changed = stamp.changed;
    sighting->changed = memcmp(&stamp, &sighting->stamp, sizeof stamp) != 0;
    sighting->stamp = stamp;
    sighting->marked = mark_is_set(status);
    sighting->finding = FINDING_UNSETTLED;
    return true;
}

void claim_look(struct folders *folders, struct sighting *sighting)
{
    struct stat status;
    int in = folders_get(folders, AREA_IN), error = in < 0 ? in : 0;
    if (!error && fstatat(in, sighting->name, &status, AT_SYMLINK_NOFOLLOW) != 0)
        error = -errno;
    note_status(sighting, error, &status);
}

static bool is_ready(struct sighting *sighting, int in, const struct input_file *file,
                     bool seen_before)
{
    bool empty = S_ISREG(file->status.st_mode) && file->status.st_size == 0;
    const struct file_facts facts = {
        .evidence = sighting->evidence,
        .writers = file->writers,
        .marked = sighting->marked,
        .downloading = downloads_unfinished(sighting->controls, in, empty),
        .empty = empty,
        .restamped = sighting->stamp.modified != sighting->stamp.changed,
        .changed = sighting->changed && seen_before,
        .settled = sighting->settled && seen_before,
        .no_settle = sighting->no_settle,
    };
    enum readiness readiness = readiness_judge(&facts);
    sighting->unleased = file->fd >= 0 && file->writers == WRITERS_UNKNOWN;
    if (readiness == READINESS_WRITER)
        sighting->finding = FINDING_WRITER;
    if (readiness == READINESS_DOWNLOAD)
        sighting->finding = FINDING_DOWNLOAD;
    return readiness == READINESS_READY;
}

/* A rename goes by name, so it may have moved another file than the one that was judged; and a
 * writer may have opened that one since. */
static bool is_as_judged(int jobs, const char *entry, const struct input_file *file)
{
    struct stat status;
    return fstatat(jobs, entry, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
           status.st_ino == file->status.st_ino && status.st_size == file->status.st_size &&
           !input_disturbed(file);
}

/* A rename can take effect and still report failure, on a network mount. The entry's name is new,
 * so if it is there, the file has been moved. */
static int move_into_jobs(int in, const char *name, int jobs, const char *entry)
{
    int error = move_file(in, name, jobs, entry);
    bool moved = error && error != -EEXIST &&
                 fstatat(jobs, entry, &(struct stat){0}, AT_SYMLINK_NOFOLLOW) == 0;
    return moved ? 0 : error;
}

void claim_take(struct folders *folders, struct sighting *sighting, uint64_t max_input,
                struct label *label, struct input *input)
{
    SCOPED_INPUT_FILE(file);
    int in = folders_get(folders, AREA_IN);
    bool seen_before = sighting->stamp.changed != 0;
    int error = input_open(&file, folders->spool, in, sighting->name);
    if (!note_status(sighting, error, &file.status) || !is_ready(sighting, in, &file, seen_before))
        return;

    /* From the moment that the file leaves in/, NAME.out can only be its own result. The claim
     * needs no sync: if a power cut undoes it, the file is simply in in/ again. */
    *label = names_label(ids_next(folders->spool), folders->queue, sighting->name);
    struct file_name entry = names_input(label);
    int jobs = folders_get(folders, AREA_JOBS);
    error = move_outcomes_aside(folders_get(folders, AREA_OUT), label);
    if (!error)
        error = move_into_jobs(in, sighting->name, jobs, entry.text);
    if (error) {
        /* Even for ENOENT, which may be about the other folder: the next look will tell. */
        sighting->finding = error == -ENOENT ? FINDING_UNSETTLED : FINDING_STUCK;
        sighting->error = error;
        return;
    }

    input_read(input, &file, label, max_input);
    if (!is_as_judged(jobs, entry.text, &file)) {
        input_free(input);
        sighting->changed = true;
        if (move_into_inbox(jobs, entry.text, in, sighting->name) == 0)
            return;
        input->error = -ETXTBSY; /* Its name has been taken again, so it waits here instead. */
    }
    sighting->finding = FINDING_TAKEN;
}

/* A draft beside its input was never committed, and may be torn. It must be gone before the input
 * is filed or given up, or recovery would publish it. */
static int discard_drafts(int jobs, const struct label *label)
{
    for (int failed = 0; failed <= 1; failed++)
        if (unlinkat(jobs, names_draft(label, failed).text, 0) != 0 && errno != ENOENT)
            return -errno;
    return 0;
}

void claim_resume(struct spool *spool, const struct label *label, uint64_t max_input,
                  struct input *input)
{
    SCOPED_FOLDERS folders = {.spool = spool, .queue = label->queue};
    SCOPED_INPUT_FILE(file);
    int jobs = folders_get(&folders, AREA_JOBS);
    int error = jobs < 0 ? jobs : discard_drafts(jobs, label);
    /* Once more, in case a power cut undid it. */
    if (!error)
        error = move_outcomes_aside(folders_get(&folders, AREA_OUT), label);
    if (error == -ENOENT)
        error = -EAGAIN; /* A folder went as it was made. The job is still there. */
    if (!error)
        error = input_open(&file, spool, jobs, names_input(label).text);
    if (error)
        *input = (struct input){.error = error, .payload = PAYLOAD_NONE};
    else
        input_read(input, &file, label, max_input);
}
