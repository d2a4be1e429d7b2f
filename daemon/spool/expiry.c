#include "spool/expiry.h"

#include "base/io.h"
#include "base/memory.h"
#include "spool/browse.h"
#include "spool/ids.h"
#include "spool/listing.h"
#include "spool/move.h"
#include "spool/stamp.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* In one step. */
#define MAX_ENTRIES 1024
#define MAX_FOLDERS 64

/* All in ms. */
#define CLOCK_SLACK 1000
#define TIME_TO_SET_CLOCK 900000 /* A machine that has just started may not know the date. */

struct summary {
    uint64_t day, oldest; /* The least id of a solved job there that was not expired. */
};

struct expiry_pass {
    uint64_t cutoff; /* µs since 1970 */
    uint64_t began;  /* ms, by the wall clock */
    uint64_t open_day;
    struct buffer held; /* The ids before the cutoff whose jobs ended after it. */

    /* First it reads the history, a segment at a time; */
    struct history_index index;
    size_t segment;
    uint64_t offset;
    struct findings {
        uint64_t oldest, last_failure;
        bool has_live, has_expired; /* Solved jobs. */
    } findings;                     /* In that segment. */
    struct buffer kept;             /* The lines that would be left, while there is no live one. */

    /* and then it walks done/. */
    struct buffer folders; /* A stack of paths to visit, each a char *. */
    char *folder;
    struct listing_stream stream; /* Of that folder, until all of it has been read. */
    struct buffer unpublished;    /* The ids in that folder of work/jobs/. */
};

int64_t expiry_trusted_time(struct trusted_clock *clock, int64_t wall, int64_t now, int64_t keep)
{
    int64_t offset = wall - now;
    if (offset > clock->jumped + CLOCK_SLACK)
        clock->held_at = now;
    clock->jumped = offset;
    if (!clock->is_set || offset <= clock->offset + CLOCK_SLACK || now - clock->held_at >= keep)
        clock->offset = offset;
    clock->is_set = true;
    return now + clock->offset;
}

static void note(struct expiry *expiry, int error)
{
    if (!expiry->error)
        expiry->error = error;
}

/* The history */

/* A solved job's line also stays if it supersedes a failure, or may supersede an earlier day's. */
static bool must_stay(const struct expiry_pass *pass, const struct record *record)
{
    char start[32];
    snprintf(start, sizeof start, "\n%" PRIu64 "\t", record->id);
    return record->id / HISTORY_DAY < pass->index.days[pass->segment] ||
           (record->id <= pass->findings.last_failure &&
            memmem(pass->kept.data, pass->kept.size, start, strlen(start)));
}

static void see_record(void *context, const struct record *record, const char *line, size_t size)
{
    struct expiry_pass *pass = context;
    struct findings *findings = &pass->findings;
    if (!record_is_solved(record)) {
        findings->last_failure =
            record->id > findings->last_failure ? record->id : findings->last_failure;
    } else if (!history_is_expired(record, pass->cutoff)) {
        findings->has_live = true;
        findings->oldest = record->id < findings->oldest ? record->id : findings->oldest;
        if (record->id < pass->cutoff)
            buffer_add(&pass->held, &record->id, sizeof record->id);
    } else if (findings->has_live || !must_stay(pass, record)) {
        findings->has_expired = true;
        return;
    }
    if (!findings->has_live)
        buffer_add(&pass->kept, line, size + 1);
}

/* The bytes first, so that no power cut takes the failures' records. */
static int replace_segment(int folder, const char *name, const struct buffer *lines)
{
    if (lines->size <= 1)
        return unlinkat(folder, name, 0) == 0 ? 0 : -errno;
    return move_replace(folder, name, 0640, true, lines->data, lines->size);
}

static struct summary *summary_of(struct expiry *expiry, uint64_t day)
{
    struct summary *summaries = (void *)expiry->summaries.data;
    size_t count = expiry->summaries.size / sizeof *summaries;
    for (size_t i = 0; i < count; i++)
        if (summaries[i].day == day)
            return &summaries[i];
    buffer_add(&expiry->summaries, &(struct summary){day, 0}, sizeof *summaries);
    return (struct summary *)(void *)expiry->summaries.data + count;
}

/* A segment that cannot be rewritten, as on a full disk, must not keep the inputs from going. */
static void finish_segment(struct expiry *expiry, int folder, uint64_t day)
{
    const struct expiry_pass *pass = expiry->pass;
    if (day >= pass->open_day)
        return;
    bool shrinks = pass->findings.has_expired && !pass->findings.has_live;
    int error = shrinks ? replace_segment(folder, history_segment_name(day).text, &pass->kept) : 0;
    note(expiry, error);
    if (!error)
        summary_of(expiry, day)->oldest = pass->findings.oldest;
}

static int read_history(struct expiry *expiry, const struct spool *spool)
{
    struct expiry_pass *pass = expiry->pass;
    uint64_t day = pass->index.days[pass->segment];
    if (pass->offset == 0) {
        pass->findings = (struct findings){.oldest = UINT64_MAX};
        pass->kept.size = 0;
        buffer_add(&pass->kept, "\n", 1);
    }
    if (summary_of(expiry, day)->oldest <= pass->cutoff) {
        SCOPED_FD folder = spool_folder(spool, AREA_WORK, history_folder(expiry->queue).text);
        SCOPED_FD file = browse_open(folder, history_segment_name(day).text);
        int more = file < 0 ? file : history_scan(file, &pass->offset, NULL, see_record, pass);
        if (more != 0)
            return more < 0 ? more : 0;
        finish_segment(expiry, folder, day);
    }
    pass->offset = 0;
    if (++pass->segment == pass->index.count)
        ids_sort(&pass->held);
    return 0;
}

/* The inputs */

static void push_folder(struct expiry_pass *pass, const char *path)
{
    char *copy = memory_string(path);
    buffer_add(&pass->folders, &copy, sizeof copy);
}

static void pop_folder(struct expiry_pass *pass)
{
    free(pass->folder);
    pass->folders.size -= sizeof(char *);
    memcpy(&pass->folder, pass->folders.data + pass->folders.size, sizeof(char *));
}

static int open_next_folder(struct expiry_pass *pass, const struct spool *spool)
{
    pop_folder(pass);
    pass->unpublished.size = 0;
    int error = browse_job_ids(spool, pass->folder, &pass->unpublished);
    if (error)
        return error;
    SCOPED_FD done = spool_folder(spool, AREA_DONE, pass->folder);
    return done == -ENOENT ? 0 : listing_open(&pass->stream, done, ".");
}

/* One that was filed after the pass began may have a record that the pass has not read. */
static bool is_old(const struct expiry_pass *pass, int done, const char *name)
{
    uint64_t id = names_filed_id(name);
    struct stat status;
    return id > 0 && id < pass->cutoff && !ids_contain(&pass->held, id) &&
           !ids_contain(&pass->unpublished, id) &&
           fstatat(done, name, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
           stamp_is_before(status.st_ctim, pass->began);
}

/* Goes through the folder's next entries, and returns how many there were. A removal needs no sync:
 * if it is lost, a later pass makes it again. */
static size_t remove_inputs(struct expiry *expiry, size_t most)
{
    struct expiry_pass *pass = expiry->pass;
    SCOPED_LISTING(listing);
    note(expiry, listing_read_part(&listing, &pass->stream, most));
    for (size_t i = 0; i < listing.count; i++) {
        const char *name = listing_name(&listing, i);
        if (listing.entries[i].is_folder) {
            struct path below = names_join(pass->folder, name);
            /* The folders in done/ itself are other queues'. */
            if (expiry->queue[0] && names_may_have_jobs(below.text))
                push_folder(pass, below.text);
        } else if (is_old(pass, pass->stream.fd, name)) {
            if (unlinkat(pass->stream.fd, name, 0) == 0)
                expiry->removed++;
            else if (errno != ENOENT)
                note(expiry, -errno);
        }
    }
    if (listing.count < most)
        listing_close(&pass->stream);
    return listing.count;
}

/* Returns whether any are left. */
static bool walk_inputs(struct expiry *expiry, const struct spool *spool)
{
    struct expiry_pass *pass = expiry->pass;
    for (size_t entries = 0, folders = 0; entries < MAX_ENTRIES && folders < MAX_FOLDERS;) {
        if (pass->stream.dir) {
            entries += remove_inputs(expiry, MAX_ENTRIES - entries);
        } else if (pass->folders.size > 0) {
            note(expiry, open_next_folder(pass, spool));
            folders++;
        } else {
            return false;
        }
    }
    return true;
}

/* A pass */

/* From here on, readers hide what is about to go. */
static int mark_expired(int folder, uint64_t from, uint64_t to)
{
    struct file_name name = history_expiry_name(to);
    if (from)
        return renameat(folder, history_expiry_name(from).text, folder, name.text) == 0 ? 0
                                                                                        : -errno;
    SCOPED_FD made = openat(folder, name.text, O_WRONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0640);
    return made < 0 ? -errno : 0;
}

static int begin_pass(struct expiry *expiry, struct spool *spool)
{
    int64_t wall = (int64_t)history_now();
    int64_t time = expiry_trusted_time(&expiry->clock, wall, expiry->now, expiry->keep);
    expiry->error = 0;
    expiry->removed = 0;
    if (time <= expiry->keep || (expiry->now < expiry->keep && expiry->now < TIME_TO_SET_CLOCK))
        return 0;

    struct expiry_pass *pass = expiry->pass = memory_zeroed(sizeof *pass);
    pass->began = (uint64_t)wall;
    pass->cutoff = (uint64_t)(time - expiry->keep) * 1000;
    pass->open_day = history_seal(spool, (uint64_t)time * 1000);
    push_folder(pass, expiry->queue);
    SCOPED_FD folder = spool_folder(spool, AREA_WORK, history_folder(expiry->queue).text);
    int error = history_index_read(&pass->index, folder);
    if (!error && pass->index.count > 0 && pass->cutoff > pass->index.expired)
        note(expiry, mark_expired(folder, pass->index.expired, pass->cutoff));
    return error;
}

static void end_pass(struct expiry *expiry)
{
    struct expiry_pass *pass = expiry->pass;
    if (!pass)
        return;
    while (pass->folders.size > 0)
        pop_folder(pass);
    free(pass->folder);
    buffer_free(&pass->folders);
    buffer_free(&pass->held);
    buffer_free(&pass->kept);
    buffer_free(&pass->unpublished);
    history_index_free(&pass->index);
    listing_close(&pass->stream);
    free(pass);
    expiry->pass = NULL;
}

/* Nothing is removed unless all of the history has been read. */
void expiry_step(struct expiry *expiry, struct spool *spool)
{
    /* Once the clock has been set back, a job that ends now would look older than the cutoff. */
    if (expiry->restart || (expiry->pass && history_now() < expiry->pass->began))
        end_pass(expiry);
    const struct expiry_pass *pass = expiry->pass;
    int error = 0;
    if (!pass)
        error = begin_pass(expiry, spool);
    else if (pass->segment < pass->index.count)
        error = read_history(expiry, spool);
    else if (!walk_inputs(expiry, spool))
        end_pass(expiry);
    note(expiry, error);
    if (error)
        end_pass(expiry);
    expiry->is_over = !expiry->pass;
}

void expiry_free(struct expiry *expiry)
{
    end_pass(expiry);
    buffer_free(&expiry->summaries);
}
