#include "spool/recover.h"

#include "base/io.h"
#include "base/log.h"
#include "base/memory.h"
#include "spool/ids.h"
#include "spool/listing.h"

#include <string.h>

static void add_entry(struct buffer *found, const struct label *label, enum entry_kind kind)
{
    /* The daemon may have died between the commit and its sync, so that sync is made again. */
    const struct delivery delivery = {
        .label = *label,
        .failed = kind == ENTRY_DRAFT_ERR,
        .step = kind == ENTRY_INPUT ? STEP_DRAFT : STEP_SYNC_FILED,
    };
    buffer_add(found, &delivery, sizeof delivery);
}

static bool gather(struct spool *spool, const char *queue, struct buffer *found,
                   struct problem *problem)
{
    SCOPED_LISTING(listing);
    SCOPED_FD folder = spool_folder(spool, AREA_JOBS, queue);
    int error = listing_read(&listing, folder);
    if (error)
        return problem_set(problem, "cannot read work/jobs/%s: %s", queue, strerror(-error));

    for (size_t i = 0; i < listing.count; i++) {
        const char *name = listing_name(&listing, i);
        struct label label;
        enum entry_kind kind = names_parse(queue, name, &label);
        if (kind != ENTRY_FOREIGN)
            add_entry(found, &label, kind);
        else if (queue[0] || !listing.entries[i].is_folder || !manifest_name_valid(name))
            log_warning("work/jobs/%s%s%s is not a job; left alone", queue, queue[0] ? "/" : "",
                        name);
        else if (!gather(spool, name, found, problem))
            return false;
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
    struct buffer found = {0};
    struct delivery *entries;
    buffer_room(&found, sizeof *entries);
    if (!gather(spool, "", &found, problem)) {
        buffer_free(&found);
        return false;
    }
    entries = (void *)found.data;
    size_t entry_count = found.size / sizeof *entries;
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
