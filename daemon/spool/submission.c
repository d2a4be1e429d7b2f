/* Folders are always searched in the order in which a job goes through them, so that one that moves
 * meanwhile is met further on. */
#include "spool/submission.h"

#include "base/io.h"
#include "base/memory.h"
#include "base/table.h"
#include "spool/browse.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>

/* A file can also move backwards, by an undone claim or a retry, and so be missed once. */
#define LOST_AFTER 3

struct submission {
    struct table_node entry;
    struct submission *namesake;
    struct label label; /* Its id is 0 until it is known. */
    struct identity identity;
    unsigned misses;
};

struct submissions {
    const struct spool *spool;
    const char *queue;
    struct table by_name;   /* One of each name; the others hang from it. */
    int folders[AREA_WORK]; /* During a check. */
};

static const enum area input_areas[] = {AREA_JOBS, AREA_DONE, AREA_FAILED};

static struct submission *submission_of(struct table_node *entry)
{
    return entry ? CONTAINER_OF(entry, struct submission, entry) : NULL;
}

struct submissions *submissions_new(const struct spool *spool, const char *queue)
{
    struct submissions *submissions = memory_zeroed(sizeof *submissions);
    *submissions = (struct submissions){.spool = spool, .queue = queue};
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
            free(submission);
        }
    }
    table_free(&submissions->by_name);
    free(submissions);
}

struct submission *submissions_add(struct submissions *submissions, const char *name,
                                   struct identity identity)
{
    struct submission *submission = memory_zeroed(sizeof *submission);
    submission->label = names_label(0, submissions->queue, name);
    submission->identity = identity;
    struct submission *first = submission_of(table_find(&submissions->by_name, name));
    if (first) {
        submission->namesake = first->namesake;
        first->namesake = submission;
    } else {
        table_add(&submissions->by_name, &submission->entry, submission->label.name);
    }
    return submission;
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

/* done/ may hold millions, so it is read only if the outcome is no longer the latest in out/. Each
 * reading serves all the submissions. */
static int find_id(struct submissions *submissions, struct submission *submission)
{
    int error = 0;
    for (size_t i = 0; i < COUNT_OF(input_areas) && !error; i++) {
        recognise_latest_outcome(submissions, submission);
        if (submission->label.id)
            break;
        error = browse_folder(submissions->spool, input_areas[i], submissions->queue,
                              recognise_entry, submissions);
    }
    return error;
}

struct succession {
    const struct label *job;
    bool found;
};

static void note_successor(void *context, const struct browse_entry *entry)
{
    struct succession *succession = context;
    succession->found |= entry->kind != ENTRY_FOREIGN && entry->label.id > succession->job->id &&
                         strcmp(entry->label.name, succession->job->name) == 0;
}

/* On a mount with coarse times no outcome carries its id. The latest is still this job's if no
 * later job of the name exists after it has been opened. */
static int open_unmarked(const struct submissions *submissions, const struct label *job,
                         bool failed)
{
    struct succession succession = {job, false};
    SCOPED_FD file = browse_open(submissions->folders[AREA_OUT], names_outcome(job, failed).text);
    int error = file < 0 ? file : 0;
    for (size_t i = 0; i < COUNT_OF(input_areas) && !error; i++)
        error = browse_folder(submissions->spool, input_areas[i], job->queue, note_successor,
                              &succession);
    return error ? error : succession.found ? -ENOENT : io_take(&file);
}

/* Nothing of the job is left in work/jobs/. Leaves the news pending if there is no trace of it. */
static int find_outcome(const struct submissions *submissions, const struct label *job,
                        struct submission_news *news)
{
    news->failed = !has(submissions, AREA_DONE, names_input(job));
    bool filed = !news->failed || has(submissions, AREA_FAILED, names_input(job));
    int file = browse_open_outcome(submissions->spool, job, news->failed);
    if (file == -ENOENT && filed)
        file = open_unmarked(submissions, job, news->failed);
    if (file == -ENOENT && !filed) /* done/ has been cleared out. */
        file = browse_open_outcome(submissions->spool, job, news->failed = false);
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
    struct label *job = &submission->label;
    struct stat status;
    if (!job->id && look(submissions, AREA_IN, job->name, &status) &&
        is_file_of(submission, &status))
        return 0;
    int error = job->id ? 0 : find_id(submissions, submission);
    if (!error && job->id) {
        if (has(submissions, AREA_JOBS, names_input(job)) ||
            has(submissions, AREA_JOBS, names_draft(job, false)) ||
            has(submissions, AREA_JOBS, names_draft(job, true)))
            return 0;
        error = find_outcome(submissions, job, news);
    }
    if (!error && news->state == SUBMISSION_PENDING) {
        job->id = 0;
        news->state = ++submission->misses < LOST_AFTER ? SUBMISSION_PENDING : SUBMISSION_LOST;
    }
    return error;
}

int submissions_check(struct submissions *submissions, struct submission *submission,
                      struct submission_news *news)
{
    *news = (struct submission_news){.state = SUBMISSION_PENDING, .outcome = -1};
    int error = 0;
    for (enum area area = 0; area < AREA_WORK; area++) {
        int folder = submissions->folders[area] =
            spool_folder(submissions->spool, area, submissions->queue);
        if (folder < 0 && folder != -ENOENT && folder != -ENOTDIR)
            error = folder;
    }
    if (!error)
        error = check(submissions, submission, news);
    for (enum area area = 0; area < AREA_WORK; area++)
        io_close(&submissions->folders[area]);
    return error;
}
