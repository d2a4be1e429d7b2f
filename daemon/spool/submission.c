#include "spool/submission.h"

#include "base/escape.h"
#include "base/io.h"
#include "base/memory.h"
#include "base/table.h"
#include "spool/browse.h"
#include "spool/history_reader.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

/* A file that is on the move can be missed, and a network or FUSE mount can lag. */
#define MISSES_UNTIL_LOST 3
#define MOUNT_LAG 2000 /* ms */

struct hand_over {
    const char *from; /* The queue. */
    struct label to;
};

struct submission {
    struct table_node by_name, by_id, by_outcome;
    struct submission *namesake; /* Only the first of a name is in the table. */
    struct stamp stamp;
    struct label job;
    char id[sizeof "18446744073709551615"];

    struct buffer hand_overs; /* On record, but from steps that it is not known to have reached. */
    unsigned misses;
    uint64_t missing_since; /* ms since 1970 */

    /* From the record of its last step. */
    char *outcome; /* The path from the spool's root, or NULL until then. */
    uint64_t size;
    bool failed;
    bool superseded; /* A later job has published under that path. */

    char name[]; /* As it was submitted. */
};

/* One queue of the chain. */
struct stage {
    struct stage *previous, *next;
    struct history_reader *reader;
    char queue[MANIFEST_NAME_SIZE];
};

struct submissions {
    const struct spool *spool;
    uint64_t began; /* ms since 1970 */
    struct stage *first, *last;
    struct table by_name, by_id, by_outcome;
};

#define FIND(submissions, table, key) \
    submission_at(table_find(&(submissions)->table, key), offsetof(struct submission, table))

static struct submission *submission_at(struct table_node *node, size_t offset)
{
    return node ? (void *)((char *)node - offset) : NULL;
}

/* Which job a file has become */

/* Not by its inode alone, since that of a removed file is soon given to another. */
static bool is_file_of(const struct submission *submission, const struct stat *status)
{
    struct stamp stamp = stamp_of(status);
    return stamp_has_same_bytes(&stamp, &submission->stamp);
}

static bool stat_in(const struct spool *spool, enum area area, const struct label *job,
                    const char *entry, struct stat *status)
{
    SCOPED_FD folder = spool_job_folder(spool, area, job);
    return fstatat(folder, entry, status, AT_SYMLINK_NOFOLLOW) == 0;
}

/* Gives this job's id to the submission whose file is its input, if there is one. */
static void recognise(struct submissions *submissions, enum area area, const struct label *job)
{
    struct submission *submission = FIND(submissions, by_name, job->name);
    while (submission && submission->job.id)
        submission = submission->namesake;
    struct stat status;
    if (!submission || !stat_in(submissions->spool, area, job, names_input(job).text, &status))
        return;
    while (submission && (submission->job.id || !is_file_of(submission, &status)))
        submission = submission->namesake;
    if (!submission)
        return;
    submission->job.id = job->id;
    snprintf(submission->id, sizeof submission->id, "%" PRIu64, job->id);
    table_add(&submissions->by_id, &submission->by_id, submission->id);
}

/* A draft stays there after its input has been filed. */
static void see_unfinished(void *submissions, const struct browse_entry *entry)
{
    if (entry->kind == ENTRY_INPUT)
        recognise(submissions, AREA_JOBS, &entry->label);
    else if (entry->kind != ENTRY_FOREIGN)
        recognise(submissions, entry->kind == ENTRY_DRAFT_ERR ? AREA_FAILED : AREA_DONE,
                  &entry->label);
}

/* The history */

static struct stage *add_stage(struct submissions *submissions, const char *queue, uint64_t since)
{
    for (const struct stage *stage = submissions->first; stage; stage = stage->next)
        if (strcmp(stage->queue, queue) == 0)
            return NULL;
    struct stage *stage = memory_zeroed(sizeof *stage);
    memccpy(stage->queue, queue, '\0', sizeof stage->queue - 1);
    stage->reader = history_reader_new(
        submissions->spool,
        (struct history_filter){.queue = stage->queue, .since = since, .with_expired = true});
    stage->previous = submissions->last;
    *(submissions->last ? &submissions->last->next : &submissions->first) = stage;
    return submissions->last = stage;
}

/* A reload may have rearranged the chain, so its steps can be shown in any order. */
static void follow(struct submission *submission, const struct hand_over *added)
{
    buffer_add(&submission->hand_overs, added, sizeof *added);
    struct hand_over *known = (void *)submission->hand_overs.data;
    size_t count = submission->hand_overs.size / sizeof *known;
    for (size_t i = 0; i < count;) {
        if (strcmp(known[i].from, submission->job.queue) != 0) {
            i++;
            continue;
        }
        submission->job = known[i].to;
        submission->misses = 0;
        known[i] = known[--count];
        i = 0;
    }
    submission->hand_overs.size = count * sizeof *known;
    if (count == 0)
        buffer_free(&submission->hand_overs);
}

static void see_record(void *context, const char *queue, const struct record *record)
{
    struct submissions *submissions = context;
    SCOPED_BUFFER(text);
    bool failed = !record_is_solved(record);
    struct label job =
        names_label(record->id, queue, escape_undo(&text, record->name, strlen(record->name)));
    if (strcmp(queue, submissions->first->queue) == 0)
        recognise(submissions, failed ? AREA_FAILED : AREA_DONE, &job);

    const char *result = escape_undo(&text, record->result, strlen(record->result));
    struct submission *earlier = FIND(submissions, by_outcome, result);
    if (earlier) {
        earlier->superseded = true;
        table_remove(&submissions->by_outcome, &earlier->by_outcome);
    }

    char id[sizeof earlier->id];
    snprintf(id, sizeof id, "%" PRIu64, record->id);
    struct submission *submission = FIND(submissions, by_id, id);
    if (!submission || submission->outcome)
        return;
    struct hand_over hand_over = {.from = queue};
    if (history_next_job(result, &hand_over.to)) {
        add_stage(submissions, hand_over.to.queue, submissions->began);
        follow(submission, &hand_over);
        return;
    }
    submission->job = job;
    submission->outcome = memory_string(result);
    submission->size = record->result_size;
    submission->failed = failed;
    table_add(&submissions->by_outcome, &submission->by_outcome, submission->outcome);
}

/* The first queue is read last and shown first, so that a job's id is known before any later step
 * of it is shown. */
int submissions_poll(struct submissions *submissions)
{
    for (const struct stage *stage = submissions->last; stage; stage = stage->previous) {
        int error = history_reader_read(stage->reader);
        if (error)
            return error;
    }
    for (const struct stage *stage = submissions->first; stage; stage = stage->next)
        history_reader_show(stage->reader, see_record, submissions);
    return 0;
}

/* Checks */

/* On a mount with coarse times no outcome carries its id. The file under its name is still this
 * job's, unless another job has published there by the time that it is open. */
static int open_undated(struct submissions *submissions, const struct submission *submission)
{
    struct stat status;
    SCOPED_FD out = spool_job_folder(submissions->spool, AREA_OUT, &submission->job);
    SCOPED_FD file = browse_open(out, names_base(submission->outcome));
    int error = file < 0 ? file : submissions_poll(submissions);
    if (error || fstat(file, &status) != 0)
        return error ? error : -errno;
    /* A large result may be published after a small one that is later in the history. */
    bool fits = submission->failed || (uint64_t)status.st_size == submission->size;
    return fits && !submission->superseded ? io_take(&file) : -ENOENT;
}

static int open_outcome(struct submissions *submissions, const struct submission *submission,
                        struct submission_status *status)
{
    int file =
        browse_open_outcome(submissions->spool, &submission->job, names_base(submission->outcome));
    if (file == -ENOENT)
        file = open_undated(submissions, submission);
    status->state = file >= 0 ? SUBMISSION_PUBLISHED : SUBMISSION_COLLECTED;
    status->failed = submission->failed;
    status->outcome = file;
    return file >= 0 || file == -ENOENT ? 0 : file;
}

/* In the order in which a job moves, so that it cannot slip by. */
static int find_unfinished(struct submissions *submissions, const struct submission *submission,
                           bool *found)
{
    const struct spool *spool = submissions->spool;
    const struct label *job = &submission->job;
    struct stat status;
    if (job->id) {
        const struct file_name entries[] = {names_input(job), names_draft(job, false),
                                            names_draft(job, true), names_redirected_draft(job)};
        *found = false;
        for (size_t i = 0; i < COUNT_OF(entries) && !*found; i++)
            *found = stat_in(spool, AREA_JOBS, job, entries[i].text, &status);
        return 0;
    }
    *found = stat_in(spool, AREA_IN, job, job->name, &status) && is_file_of(submission, &status);
    int error =
        *found ? 0 : browse_folder(spool, AREA_JOBS, job->queue, see_unfinished, submissions);
    *found |= job->id != 0;
    return error;
}

static bool is_lost(const struct submissions *submissions, struct submission *submission)
{
    uint64_t lag = spool_sync_method(submissions->spool) == SYNC_CAUTIOUS ? MOUNT_LAG : 0;
    if (submission->misses++ == 0)
        submission->missing_since = history_now();
    return submission->misses >= MISSES_UNTIL_LOST &&
           history_now() - submission->missing_since >= lag;
}

int submissions_check(struct submissions *submissions, struct submission *submission,
                      struct submission_status *status)
{
    *status = (struct submission_status){SUBMISSION_PENDING, &submission->job, .outcome = -1};
    int error = submission->outcome ? 0 : submissions_poll(submissions);
    if (error || submission->outcome)
        return error ? error : open_outcome(submissions, submission, status);
    bool found;
    error = find_unfinished(submissions, submission, &found);
    if (found)
        submission->misses = 0;
    else if (is_lost(submissions, submission))
        status->state = SUBMISSION_LOST;
    return error;
}

/* The whole */

struct submissions *submissions_new(const struct spool *spool)
{
    struct submissions *submissions = memory_zeroed(sizeof *submissions);
    *submissions = (struct submissions){.spool = spool, .began = history_now()};
    return submissions;
}

/* The first reading skips all that is on record. If it fails, so will the first check. */
bool submissions_add_queue(struct submissions *submissions, const char *queue)
{
    struct stage *stage = add_stage(submissions, queue, INT64_MAX);
    if (stage)
        (void)!history_reader_read(stage->reader);
    return stage;
}

struct submission *submissions_add(struct submissions *submissions, const char *name,
                                   struct stamp stamp)
{
    size_t size = strlen(name) + 1;
    struct submission *submission = memory_zeroed(sizeof *submission + size);
    submission->job = names_label(0, submissions->first->queue, name);
    submission->stamp = stamp;
    struct submission *first = FIND(submissions, by_name, name);
    if (first) {
        submission->namesake = first->namesake;
        first->namesake = submission;
    } else {
        table_add(&submissions->by_name, &submission->by_name,
                  memcpy(submission->name, name, size));
    }
    return submission;
}

static void free_namesakes(struct table_node *node)
{
    for (struct submission *submission = CONTAINER_OF(node, struct submission, by_name), *next;
         submission; submission = next) {
        next = submission->namesake;
        buffer_free(&submission->hand_overs);
        free(submission->outcome);
        free(submission);
    }
}

void submissions_free(struct submissions *submissions)
{
    for (struct stage *stage = submissions->first, *next; stage; stage = next) {
        next = stage->next;
        history_reader_free(stage->reader);
        free(stage);
    }
    table_free(&submissions->by_id);
    table_free(&submissions->by_outcome);
    table_free_all(&submissions->by_name, free_namesakes);
    free(submissions);
}
