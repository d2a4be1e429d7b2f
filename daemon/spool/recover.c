#include "spool/recover.h"

#include "base/io.h"
#include "base/log.h"
#include "base/memory.h"
#include "spool/ids.h"
#include "spool/listing.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

struct search {
    struct spool *spool;
    struct buffer found; /* Deliveries. */
    bool synced;
    struct problem *problem;
};

static void add_entry(struct buffer *found, const struct label *label, enum entry_kind kind)
{
    /* The daemon may have died between the commit and its sync, so that sync is made again. */
    const struct delivery delivery = {
        .label = *label,
        .failed = kind == ENTRY_DRAFT_ERR,
        .has_marker = true,
        .redirected = kind == ENTRY_DRAFT_REDIRECTED,
        .step = kind == ENTRY_INPUT ? STEP_DRAFT : STEP_SYNC_FILED,
    };
    buffer_add(found, &delivery, sizeof delivery);
}

/* Only once no power cut can bring back what has left it. */
static void remove_if_empty(struct search *search, int parent, const char *name)
{
    if (spool_sync_method(search->spool) == SYNC_CAUTIOUS)
        return;
    search->synced = search->synced || sync_file_system(parent) == 0;
    if (search->synced)
        unlinkat(parent, name, AT_REMOVEDIR);
}

static bool gather(struct search *search, const char *path)
{
    SCOPED_LISTING(listing);
    SCOPED_FD folder = spool_folder(search->spool, AREA_JOBS, path);
    int error = listing_read(&listing, folder);
    /* A result may have left it for the next queue, just before the daemon died. */
    if (!error && spool_sync_method(search->spool) == SYNC_CAUTIOUS && fsync(folder) != 0)
        error = -errno;
    if (error)
        return problem_set(search->problem, "cannot read work/jobs/%s: %s", path, strerror(-error));

    for (size_t i = 0; i < listing.count; i++) {
        const char *name = listing_name(&listing, i);
        struct path below = names_join(path, name);
        struct label label;
        enum entry_kind kind = names_parse(path, name, &label);
        if (kind != ENTRY_FOREIGN) {
            add_entry(&search->found, &label, kind);
        } else if (listing.entries[i].is_folder && names_may_have_jobs(below.text)) {
            if (!gather(search, below.text))
                return false;
            if (path[0])
                remove_if_empty(search, folder, name);
        } else if (strncmp(name, NAMES_HELD_MARKER, strlen(NAMES_HELD_MARKER)) != 0) {
            log_warning("work/jobs/%s is not a job; left alone", below.text);
        }
    }
    return true;
}

static int compare_jobs(const struct label *a, const struct label *b)
{
    if (a->id != b->id)
        return a->id < b->id ? -1 : 1;
    int order = strcmp(a->queue, b->queue);
    return order ? order : strcmp(a->name, b->name);
}

/* Within one job, the input comes before any draft. */
static int compare_entries(const void *first, const void *second)
{
    const struct delivery *a = first, *b = second;
    int order = compare_jobs(&a->label, &b->label);
    return order ? order : (int)a->step - (int)b->step;
}

bool recover_jobs(struct spool *spool, struct delivery **jobs, size_t *count,
                  struct problem *problem)
{
    struct search search = {.spool = spool, .problem = problem};
    struct delivery *entries;
    buffer_room(&search.found, sizeof *entries);
    if (!gather(&search, "")) {
        buffer_free(&search.found);
        return false;
    }
    entries = (void *)search.found.data;
    size_t entry_count = search.found.size / sizeof *entries;
    qsort(entries, entry_count, sizeof *entries, compare_entries);

    *count = 0;
    for (size_t i = 0; i < entry_count; i++) {
        ids_note(spool, entries[i].label.id);
        if (*count == 0 || compare_jobs(&entries[*count - 1].label, &entries[i].label) != 0)
            entries[(*count)++] = entries[i];
    }
    *jobs = entries;
    return true;
}
