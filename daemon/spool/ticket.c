/* Folders are always searched in the order in which a job goes through them, so that one that moves
 * meanwhile is met further on. */
#include "spool/ticket.h"

#include "base/io.h"
#include "base/memory.h"
#include "base/table.h"
#include "spool/survey.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>

/* A file can also move backwards, by an undone claim or a retry, and so be missed once. */
#define LOST_AFTER 3

struct ticket {
    struct table_node entry;
    struct ticket *namesake;
    struct label label; /* Its id is 0 until it is known. */
    struct identity identity;
    unsigned misses;
};

struct tickets {
    const struct spool *spool;
    const char *queue;
    struct table by_name;   /* One of each name; the others hang from it. */
    int folders[AREA_WORK]; /* During a check. */
};

static const enum area input_areas[] = {AREA_JOBS, AREA_DONE, AREA_FAILED};

static struct ticket *ticket_of(struct table_node *entry)
{
    return entry ? CONTAINER_OF(entry, struct ticket, entry) : NULL;
}

struct tickets *tickets_new(const struct spool *spool, const char *queue)
{
    struct tickets *tickets = memory_zeroed(sizeof *tickets);
    *tickets = (struct tickets){.spool = spool, .queue = queue};
    return tickets;
}

void tickets_free(struct tickets *tickets)
{
    for (struct table_node *entry = table_next(&tickets->by_name, NULL), *next; entry;
         entry = next) {
        next = table_next(&tickets->by_name, entry);
        for (struct ticket *ticket = ticket_of(entry), *namesake; ticket; ticket = namesake) {
            namesake = ticket->namesake;
            free(ticket);
        }
    }
    table_free(&tickets->by_name);
    free(tickets);
}

struct ticket *tickets_add(struct tickets *tickets, const char *name, struct identity identity)
{
    struct ticket *ticket = memory_zeroed(sizeof *ticket);
    ticket->label = names_label(0, tickets->queue, name);
    ticket->identity = identity;
    struct ticket *first = ticket_of(table_find(&tickets->by_name, name));
    if (first) {
        ticket->namesake = first->namesake;
        first->namesake = ticket;
    } else {
        table_add(&tickets->by_name, &ticket->entry, ticket->label.name);
    }
    return ticket;
}

static bool look(const struct tickets *tickets, enum area area, const char *name,
                 struct stat *status)
{
    return fstatat(tickets->folders[area], name, status, AT_SYMLINK_NOFOLLOW) == 0;
}

static bool has(const struct tickets *tickets, enum area area, struct file_name name)
{
    return look(tickets, area, name.text, &(struct stat){0});
}

/* The time too, since the inode of a removed file is soon given to another. */
static bool is_file_of(const struct ticket *ticket, const struct stat *status)
{
    const struct identity *identity = &ticket->identity;
    return status->st_ino == identity->inode &&
           status->st_mtim.tv_sec == identity->modified.tv_sec &&
           status->st_mtim.tv_nsec == identity->modified.tv_nsec;
}

/* Gives this job's id to the ticket whose file is its input, if there is one. */
static void recognise(struct tickets *tickets, const struct label *job)
{
    struct ticket *ticket = ticket_of(table_find(&tickets->by_name, job->name));
    while (ticket && ticket->label.id)
        ticket = ticket->namesake;
    struct stat status;
    bool found = false;
    for (size_t i = 0; ticket && !found && i < COUNT_OF(input_areas); i++)
        found = look(tickets, input_areas[i], names_input(job).text, &status);
    for (; found && ticket; ticket = ticket->namesake)
        if (!ticket->label.id && is_file_of(ticket, &status))
            ticket->label.id = job->id;
}

static void recognise_entry(void *tickets, const struct survey_entry *entry)
{
    if (entry->kind != ENTRY_FOREIGN)
        recognise(tickets, &entry->label);
}

static void recognise_latest_outcome(struct tickets *tickets, const struct ticket *ticket)
{
    struct label job = ticket->label;
    for (int failed = 0; failed <= 1 && !ticket->label.id; failed++) {
        job.id = survey_outcome_id(tickets->folders[AREA_OUT], names_outcome(&job, failed).text);
        if (job.id)
            recognise(tickets, &job);
    }
}

/* done/ may hold millions, so it is read only if the outcome is no longer the latest in out/. Each
 * reading serves all the tickets. */
static int find_id(struct tickets *tickets, struct ticket *ticket)
{
    int error = 0;
    for (size_t i = 0; i < COUNT_OF(input_areas) && !error; i++) {
        recognise_latest_outcome(tickets, ticket);
        if (ticket->label.id)
            break;
        error =
            survey_folder(tickets->spool, input_areas[i], tickets->queue, recognise_entry, tickets);
    }
    return error;
}

struct succession {
    const struct label *job;
    bool found;
};

static void note_successor(void *context, const struct survey_entry *entry)
{
    struct succession *succession = context;
    succession->found |= entry->kind != ENTRY_FOREIGN && entry->label.id > succession->job->id &&
                         strcmp(entry->label.name, succession->job->name) == 0;
}

/* On a mount with coarse times no outcome carries its id. The latest is still this job's if no
 * later job of the name exists after it has been opened. */
static int open_unmarked(const struct tickets *tickets, const struct label *job, bool failed)
{
    struct succession succession = {job, false};
    SCOPED_FD file = survey_open(tickets->folders[AREA_OUT], names_outcome(job, failed).text);
    int error = file < 0 ? file : 0;
    for (size_t i = 0; i < COUNT_OF(input_areas) && !error; i++)
        error =
            survey_folder(tickets->spool, input_areas[i], job->queue, note_successor, &succession);
    return error ? error : succession.found ? -ENOENT : io_take(&file);
}

/* Nothing of the job is left in work/jobs/. Leaves the news pending if there is no trace of it. */
static int find_outcome(const struct tickets *tickets, const struct label *job,
                        struct ticket_news *news)
{
    news->failed = !has(tickets, AREA_DONE, names_input(job));
    bool filed = !news->failed || has(tickets, AREA_FAILED, names_input(job));
    int file = survey_open_outcome(tickets->spool, job, news->failed);
    if (file == -ENOENT && filed)
        file = open_unmarked(tickets, job, news->failed);
    if (file == -ENOENT && !filed) /* done/ has been cleared out. */
        file = survey_open_outcome(tickets->spool, job, news->failed = false);
    if (file < 0 && file != -ENOENT)
        return file;
    news->outcome = file;
    news->state = file >= 0 ? TICKET_PUBLISHED : filed ? TICKET_COLLECTED : TICKET_PENDING;
    return 0;
}

static int check(struct tickets *tickets, struct ticket *ticket, struct ticket_news *news)
{
    struct label *job = &ticket->label;
    struct stat status;
    if (!job->id && look(tickets, AREA_IN, job->name, &status) && is_file_of(ticket, &status))
        return 0;
    int error = job->id ? 0 : find_id(tickets, ticket);
    if (!error && job->id) {
        if (has(tickets, AREA_JOBS, names_input(job)) ||
            has(tickets, AREA_JOBS, names_draft(job, false)) ||
            has(tickets, AREA_JOBS, names_draft(job, true)))
            return 0;
        error = find_outcome(tickets, job, news);
    }
    if (!error && news->state == TICKET_PENDING) {
        job->id = 0;
        news->state = ++ticket->misses < LOST_AFTER ? TICKET_PENDING : TICKET_LOST;
    }
    return error;
}

int tickets_check(struct tickets *tickets, struct ticket *ticket, struct ticket_news *news)
{
    *news = (struct ticket_news){.state = TICKET_PENDING, .outcome = -1};
    int error = 0;
    for (enum area area = 0; area < AREA_WORK; area++) {
        int folder = tickets->folders[area] = spool_folder(tickets->spool, area, tickets->queue);
        if (folder < 0 && folder != -ENOENT && folder != -ENOTDIR)
            error = folder;
    }
    if (!error)
        error = check(tickets, ticket, news);
    for (enum area area = 0; area < AREA_WORK; area++)
        io_close(&tickets->folders[area]);
    return error;
}
