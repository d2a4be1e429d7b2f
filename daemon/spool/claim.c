#include "spool/claim.h"

#include "base/memory.h"
#include "spool/ids.h"
#include "spool/mark.h"
#include "spool/marker.h"
#include "spool/move.h"
#include "spool/state.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

/* Returns whether there was none. */
static bool note_error(struct file_check *check, int error, enum area area)
{
    if (error) {
        check->finding = FOUND_ERROR;
        check->error = error;
        check->area = area;
    }
    return !error;
}

/* A draft beside its input was never committed, and may be torn. It must be gone before the input
 * is filed or given up, or recovery would publish it. */
static int discard_drafts(int jobs, const struct label *label)
{
    const struct file_name drafts[] = {names_draft(label, false), names_draft(label, true),
                                       names_redirected_draft(label)};
    for (size_t i = 0; i < COUNT_OF(drafts) && jobs >= 0; i++)
        if (unlinkat(jobs, drafts[i].text, 0) != 0 && errno != ENOENT)
            return -errno;
    return jobs < 0 ? jobs : 0;
}

/* Returns whether there is a file. */
static bool look(struct file_check *check, struct input_file *file, const struct spool *spool,
                 int folder, const char *entry)
{
    const struct stat *status = &file->status;
    int error = check->kind == CHECK_STAT ? input_stat(file, folder, entry)
                                          : input_open(file, spool, folder, entry);
    if (error == -ENOENT || error == -ENOTDIR || (!error && !check->id && S_ISDIR(status->st_mode)))
        return false;
    if (!note_error(check, error, check->id ? AREA_JOBS : AREA_IN))
        return false;

    /* A rename changes the time of change: this file's own, and that of every other link to it. */
    struct stamp stamp = stamp_of(status);
    bool same = stamp_has_same_bytes(&stamp, &check->stamp) &&
                (stamp.changed == check->stamp.changed || check->id || status->st_nlink > 1);
    check->finding = same ? FOUND_UNCHANGED : FOUND_CHANGED;
    check->stamp = stamp;
    check->regular = S_ISREG(status->st_mode);
    check->marked = mark_is_set(status);
    return true;
}

static void look_for_producer(struct file_check *check, const struct input_file *file, int folder)
{
    const struct file_facts facts = {
        .evidence = check->evidence,
        .writers = file->writers,
        .empty = check->regular && check->stamp.size == 0,
        .restamped = check->stamp.modified != check->stamp.changed,
    };
    check->unleased = !check->id && file->fd >= 0 && file->writers == WRITERS_UNKNOWN;
    if (readiness_has_writer(&facts))
        check->finding = FOUND_WRITER;
    else if (!check->marked && downloads_unfinished(check->controls, folder, facts.empty))
        check->finding = FOUND_DOWNLOAD;
}

/* What `submit` and `retry` put in needs no marker. A file that will be refused unread needs no
 * digest. */
static void look_for_marker(struct file_check *check, const struct input_file *file,
                            struct marker *marker)
{
    if (!note_error(check, marker_find(marker), AREA_IN))
        return;
    bool verifies = check->checksum && file->fd >= 0;
    enum checksum_verdict verdict;
    if (marker->place == MARKER_MISSING)
        check->finding = check->marked ? FOUND_UNCHANGED : FOUND_NO_MARKER;
    else if (verifies && marker->size == 0) /* It is still being written. */
        check->finding = FOUND_NO_MARKER;
    else if (verifies && !checksum_digest(check->checksum))
        check->finding = FOUND_UNHASHED;
    else if (verifies &&
             note_error(check, marker_compare(marker, checksum_digest(check->checksum), &verdict),
                        AREA_IN) &&
             verdict != CHECKSUM_MATCHES)
        check->finding = verdict == CHECKSUM_ABSENT ? FOUND_NO_DIGEST : FOUND_MISMATCH;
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

/* A rename goes by name, so it may have moved another file than the one that was judged; and a
 * writer may have opened that one since. */
static bool is_as_judged(int jobs, const char *entry, const struct input_file *file)
{
    struct stat status;
    return fstatat(jobs, entry, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
           status.st_ino == file->status.st_ino && status.st_size == file->status.st_size &&
           !input_disturbed(file);
}

/* The claim needs no sync: if a power cut undoes it, the file is simply in in/ again. It is never
 * undone on purpose, since an append in the gap would have made a second file. */
static void take(struct folders *folders, struct file_check *check, const struct input_file *file,
                 const struct label *label, const struct marker *marker)
{
    struct file_name entry = names_input(label);
    int jobs = folders_get(folders, AREA_JOBS);
    int error = marker_hold(marker, label);
    if (!error) {
        error = move_into_jobs(folders_get(folders, AREA_IN), names_base(check->name), jobs,
                               entry.text);
        if (error == -ENOENT)
            marker_release(marker, label);
    }
    if (!error) {
        check->id = label->id;
        check->took_marker = marker->place != MARKER_MISSING;
    }
    /* ENOENT may be about either folder: the next look will tell. */
    if (error == -ENOENT || (!error && !is_as_judged(jobs, entry.text, file)))
        check->finding = FOUND_CHANGED;
    else
        note_error(check, error, AREA_JOBS);
}

static int free_names(struct folders *folders, const struct workflow *workflow,
                      const struct label *label)
{
    int out = folders_get(folders, AREA_OUT);
    if (!workflow->output[0] || workflow->next[0])
        return move_outcomes_aside(out, label, NULL);
    struct file_name result;
    workflow_name_result(workflow, label, &result);
    pthread_mutex_lock(&folders->spool->mutex);
    int error = move_outcomes_aside(out, label, result.text);
    pthread_mutex_unlock(&folders->spool->mutex);
    return error;
}

static void claim(struct folders *folders, struct file_check *check, const struct input_file *file,
                  struct label *label, const struct marker *marker)
{
    label->id = check->id ? check->id : ids_next(folders->spool);
    bool fits = check->result_size == 0 || spool_has_room(folders->spool, check->result_size);
    /* From the moment that the file leaves in/, NAME.out can only be its own result. A job that has
     * left already does this again, in case a power cut undid it. */
    int error = fits ? free_names(folders, check->workflow, label) : -ENOSPC;
    if (note_error(check, error, AREA_OUT) && !check->id)
        take(folders, check, file, label, marker);
}

static void hash_slice(struct file_check *check, const struct input_file *file)
{
    if (check->finding == FOUND_UNCHANGED && file->fd < 0)
        check->finding = FOUND_CHANGED;
    if (check->finding == FOUND_UNCHANGED)
        note_error(check, checksum_continue(check->checksum, file->fd, check->stamp.size), AREA_IN);
}

void claim_check(struct folders *folders, struct file_check *check)
{
    SCOPED_INPUT_FILE(file);
    struct label label = names_label(check->id, check->queue, check->name);
    label.shortened |= check->shortened;
    check->input = (struct input){.payload = PAYLOAD_NONE};
    check->finding = FOUND_NOTHING;

    int folder = folders_get(folders, check->id ? AREA_JOBS : AREA_IN);
    if (check->id && !note_error(check, discard_drafts(folder, &label), AREA_JOBS))
        return;
    if (!look(check, &file, folders->spool, folder,
              check->id ? names_input(&label).text : names_base(check->name)) ||
        check->kind == CHECK_STAT)
        return;
    look_for_producer(check, &file, folder);
    if (check->kind == CHECK_HASH) {
        hash_slice(check, &file);
        return;
    }
    struct marker marker = {
        .folders = folders, .name = check->name, .ending = check->workflow->marker};
    if (check->finding == FOUND_UNCHANGED && check->needs_marker)
        look_for_marker(check, &file, &marker);
    else if (check->finding == FOUND_UNCHANGED && check->takes_any_marker)
        note_error(check, marker_find(&marker), AREA_IN);
    if (check->finding == FOUND_UNCHANGED && check->kind == CHECK_CLAIM)
        claim(folders, check, &file, &label, &marker);
    if (check->finding == FOUND_UNCHANGED)
        note_error(check, input_read(&check->input, &file, &label, check->max_input),
                   check->id ? AREA_JOBS : AREA_IN);
}
