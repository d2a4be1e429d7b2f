/* Folders are always searched in the order in which a job goes through them, so that one that moves
 * meanwhile is met further on. */
#include "spool/submission.h"

#include "base/io.h"
#include "base/memory.h"
#include "base/table.h"
#include "spool/filings.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* A file can also move backwards, by an undone claim or a retry, and so be missed once. */
#define LOST_AFTER 3
#define MAX_HANDLES 16
#define MAX_STEPS 1024 /* The daemon refuses a circle, but its snapshot is only a file. */

struct submission {
    struct table_node entry;
    struct submission *namesake;
    struct label label; /* Its id is 0 until it is known. */
    struct label *step; /* Where it is, once it has left its first queue; or NULL. */
    struct identity identity;
    int handle; /* Or -1. */
    unsigned misses;
    uint64_t last_filed; /* In the first of a name: the latest id of that name known to be filed. */
};

struct submissions {
    const struct spool *spool;
    const char *queue;
    submissions_workflow *workflow;
    void *context;
    struct table by_name;   /* One of each name; the others hang from it. */
    int folders[AREA_WORK]; /* During a check. */
    bool has_handles;
    int watch;  /* Or negative. */
    bool heard; /* The watch has told of a job, so it does hear the daemon. */
    bool gap;   /* It has lost events since done/ and failed/ were last read. */
};

static const enum area input_areas[] = {AREA_JOBS, AREA_DONE, AREA_FAILED};

static struct submission *submission_of(struct table_node *entry)
{
    return entry ? CONTAINER_OF(entry, struct submission, entry) : NULL;
}

/* A network or FUSE mount may place a file by a link, which a descriptor does not follow. With
 * coarse times, a job's id is not enough to tell its outcome by. */
static bool do_handles_suffice(const struct spool *spool)
{
    struct stat status;
    SCOPED_FD work = spool_folder(spool, AREA_WORK, "");
    return spool_sync_method(spool) != SYNC_CAUTIOUS && fstat(work, &status) == 0 &&
           status.st_ctim.tv_nsec != 0;
}

struct submissions *submissions_new(const struct spool *spool, const char *queue, size_t count,
                                    submissions_workflow *workflow, void *context)
{
    struct submissions *submissions = memory_zeroed(sizeof *submissions);
    bool has_handles = count <= MAX_HANDLES && do_handles_suffice(spool);
    *submissions = (struct submissions){.spool = spool,
                                        .queue = queue,
                                        .workflow = workflow,
                                        .context = context,
                                        .has_handles = has_handles,
                                        .watch = has_handles ? -1 : filings_watch(spool, queue)};
    return submissions;
}

void submissions_free(struct submissions *submissions)
{
    for (struct table_node *entry = table_next(&submissions->by_name, NULL), *next; entry;
         entry = next) {
        next = table_next(&submissions->by_name, entry);
        for (struct submission *submission = submission_of(entry), *namesake; submission;
             submission = namesake) {
            namesake = submission->namesake;
            io_close(&submission->handle);
            free(submission->step);
            free(submission);
        }
    }
    table_free(&submissions->by_name);
    io_close(&submissions->watch);
    free(submissions);
}

int submissions_place(struct submissions *submissions, struct drop *drop, size_t number,
                      const char *name, struct identity identity, struct submission **placed)
{
    SCOPED_FD handle = submissions->has_handles ? drop_handle(drop, number) : -1;
    int error = drop_place(drop, number, name);
    if (error)
        return error;
    struct submission *submission = *placed = memory_zeroed(sizeof *submission);
    submission->handle = io_take(&handle);
    submission->label = names_label(0, submissions->queue, name);
    submission->identity = identity;
    struct submission *first = submission_of(table_find(&submissions->by_name, name));
    if (first) {
        submission->namesake = first->namesake;
        first->namesake = submission;
    } else {
        table_add(&submissions->by_name, &submission->entry, submission->label.name);
    }
    return 0;
}

static bool look(const struct submissions *submissions, enum area area, const char *name,
                 struct stat *status)
{
    return fstatat(submissions->folders[area], name, status, AT_SYMLINK_NOFOLLOW) == 0;
}

static bool has(const struct submissions *submissions, enum area area, struct file_name name)
{
    return look(submissions, area, name.text, &(struct stat){0});
}

/* The time too, since the inode of a removed file is soon given to another. */
static bool is_file_of(const struct submission *submission, const struct stat *status)
{
    const struct identity *identity = &submission->identity;
    return status->st_ino == identity->inode &&
           status->st_mtim.tv_sec == identity->modified.tv_sec &&
           status->st_mtim.tv_nsec == identity->modified.tv_nsec;
}

/* Gives this job's id to the submission whose file is its input, if there is one. */
static void recognise(struct submissions *submissions, const struct label *job)
{
    struct submission *submission = submission_of(table_find(&submissions->by_name, job->name));
    while (submission && submission->label.id)
        submission = submission->namesake;
    struct stat status;
    bool found = false;
    for (size_t i = 0; submission && !found && i < COUNT_OF(input_areas); i++)
        found = look(submissions, input_areas[i], names_input(job).text, &status);
    for (; found && submission; submission = submission->namesake)
        if (!submission->label.id && is_file_of(submission, &status))
            submission->label.id = job->id;
}

static void recognise_entry(void *submissions, const struct browse_entry *entry)
{
    if (entry->kind != ENTRY_FOREIGN)
        recognise(submissions, &entry->label);
}

static void recognise_filed(void *context, const struct browse_entry *entry)
{
    struct submissions *submissions = context;
    if (entry->kind != ENTRY_INPUT)
        return;
    struct submission *first = submission_of(table_find(&submissions->by_name, entry->label.name));
    if (first && entry->label.id > first->last_filed)
        first->last_filed = entry->label.id;
    recognise(submissions, &entry->label);
}

static void recognise_event(void *submissions, const struct browse_entry *entry)
{
    ((struct submissions *)submissions)->heard |= entry->kind == ENTRY_INPUT;
    recognise_filed(submissions, entry);
}

static void read_watch(struct submissions *submissions)
{
    if (submissions->watch < 0 ||
        filings_read(submissions->watch, submissions->queue, recognise_event, submissions))
        return;
    io_close(&submissions->watch);
    submissions->watch = filings_watch(submissions->spool, submissions->queue);
    submissions->gap = true;
}

/* Learns of every job that has been filed. One reading of the folders serves all the submissions.
 */
static int catch_up(struct submissions *submissions)
{
    read_watch(submissions);
    if (submissions->watch >= 0 && submissions->heard && !submissions->gap)
        return 0;
    int error = 0;
    for (enum area area = AREA_DONE; area <= AREA_FAILED && !error; area++)
        error = browse_folder(submissions->spool, area, submissions->queue, recognise_filed,
                              submissions);
    submissions->gap = error != 0;
    return error;
}

static void recognise_by_handle(struct submissions *submissions,
                                const struct submission *submission)
{
    char path[PATH_MAX] = "";
    struct label job;
    if (submission->handle >= 0 &&
        readlink(io_path(submission->handle).text, path, sizeof path - 1) > 0 &&
        names_parse(submissions->queue, basename(path), &job) == ENTRY_INPUT)
        recognise(submissions, &job);
}

static void recognise_latest_outcome(struct submissions *submissions,
                                     const struct submission *submission)
{
    struct label job = submission->label;
    for (int failed = 0; failed <= 1 && !submission->label.id; failed++) {
        job.id =
            browse_outcome_id(submissions->folders[AREA_OUT], names_outcome(&job, failed).text);
        if (job.id)
            recognise(submissions, &job);
    }
}

/* From the cheapest way to the dearest. */
static int find_id(struct submissions *submissions, struct submission *submission)
{
    const uint64_t *id = &submission->label.id;
    recognise_by_handle(submissions, submission);
    int error = *id ? 0
                    : browse_folder(submissions->spool, AREA_JOBS, submissions->queue,
                                    recognise_entry, submissions);
    recognise_latest_outcome(submissions, submission);
    return error || *id ? error : catch_up(submissions);
}

/* On a mount with coarse times no outcome carries its id. The latest is still this job's if no
 * later job of the name has been filed by the time that it is open. */
static int open_unmarked(struct submissions *submissions, const struct label *job, bool failed)
{
    SCOPED_FD file = browse_open(submissions->folders[AREA_OUT], names_outcome(job, failed).text);
    if (file < 0)
        return file;
    struct label later = *job;
    later.id = browse_outcome_id(file, "");
    if (later.id > job->id &&
        has(submissions, failed ? AREA_FAILED : AREA_DONE, names_input(&later)))
        return -ENOENT; /* It does carry an id. */
    int error = catch_up(submissions);
    const struct submission *first = submission_of(table_find(&submissions->by_name, job->name));
    return error ? error : first->last_filed > job->id ? -ENOENT : io_take(&file);
}

/* Nothing of the job is left in work/jobs/. Leaves the news pending if there is no trace of it.
 * Returns -EAGAIN if it has gone on to the next queue. */
static int find_outcome(struct submissions *submissions, struct submission *submission,
                        const struct label *job, struct submission_news *news)
{
    news->failed = !has(submissions, AREA_DONE, names_input(job));
    bool filed = !news->failed || has(submissions, AREA_FAILED, names_input(job));
    int file = news->failed ? browse_open_outcome(submissions->spool, job, true) : -ENOENT;
    news->failed &= filed || file != -ENOENT; /* Or else done/ has been cleared out. */
    struct workflow workflow = submissions->workflow(submissions->context, job->queue);
    struct file_name result;
    workflow_name_result(&workflow, job, &result);
    if (!news->failed)
        file = browse_open_outcome(submissions->spool, job, false);
    if (!news->failed && file == -ENOENT && workflow.next[0]) {
        struct label next = names_relabel(job, workflow.next, result.text);
        submission->step =
            memcpy(memory_resize(submission->step, 1, sizeof next), &next, sizeof next);
        return -EAGAIN;
    }
    if (!news->failed && file == -ENOENT && workflow.output[0])
        file = browse_open_named(submissions->spool, job, result.text);
    else if (file == -ENOENT && filed && !submission->step)
        file = open_unmarked(submissions, job, news->failed);
    if (file < 0 && file != -ENOENT)
        return file;
    news->outcome = file;
    news->state = file >= 0 ? SUBMISSION_PUBLISHED
                  : filed   ? SUBMISSION_COLLECTED
                            : SUBMISSION_PENDING;
    return 0;
}

static int check(struct submissions *submissions, struct submission *submission,
                 struct submission_news *news)
{
    const struct label *job = news->job;
    struct stat status;
    read_watch(submissions);
    if (!job->id && look(submissions, AREA_IN, job->name, &status) &&
        is_file_of(submission, &status))
        return 0;
    int error = job->id ? 0 : find_id(submissions, submission);
    if (!error && job->id) {
        if (has(submissions, AREA_JOBS, names_input(job)) ||
            has(submissions, AREA_JOBS, names_draft(job, false)) ||
            has(submissions, AREA_JOBS, names_draft(job, true)) ||
            has(submissions, AREA_JOBS, names_redirected_draft(job)))
            return 0;
        error = find_outcome(submissions, submission, job, news);
    }
    if (!error && news->state == SUBMISSION_PENDING) {
        submission->label.id = 0;
        free(submission->step);
        submission->step = NULL;
        news->job = &submission->label;
        news->state = ++submission->misses < LOST_AFTER ? SUBMISSION_PENDING : SUBMISSION_LOST;
    }
    return error;
}

static int check_step(struct submissions *submissions, struct submission *submission,
                      struct submission_news *news)
{
    *news =
        (struct submission_news){.state = SUBMISSION_PENDING,
                                 .job = submission->step ? submission->step : &submission->label,
                                 .outcome = -1};
    int error = 0;
    for (enum area area = 0; area < AREA_WORK; area++) {
        int folder = submissions->folders[area] =
            spool_job_folder(submissions->spool, area, news->job);
        if (folder < 0 && folder != -ENOENT && folder != -ENOTDIR)
            error = folder;
    }
    if (!error)
        error = check(submissions, submission, news);
    for (enum area area = 0; area < AREA_WORK; area++)
        io_close(&submissions->folders[area]);
    return error;
}

int submissions_check(struct submissions *submissions, struct submission *submission,
                      struct submission_news *news)
{
    int error = -EAGAIN;
    for (unsigned steps = 0; error == -EAGAIN && steps < MAX_STEPS; steps++)
        error = check_step(submissions, submission, news);
    return error;
}
