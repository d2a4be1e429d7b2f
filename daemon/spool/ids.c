#include "spool/ids.h"

#include "base/io.h"
#include "base/log.h"
#include "spool/browse.h"
#include "spool/state.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define PREFIX "last-id."

/* Neither a clock beyond the year 2255 nor an id beyond that below is followed, so that ids can go
 * on growing within their 16 digits. */
#define CLOCK_END 9000000000 /* s */
#define FOLLOWED_END (NAMES_ID_END - UINT64_C(1000000000000))

static struct file_name record_name(uint64_t id)
{
    struct file_name name;
    snprintf(name.text, sizeof name.text, PREFIX "%016" PRIu64, id);
    return name;
}

void ids_note(struct spool *spool, uint64_t id)
{
    uint64_t last = spool->last_id;
    while (last < id && id < FOLLOWED_END &&
           !atomic_compare_exchange_weak(&spool->last_id, &last, id))
        continue;
}

uint64_t ids_next(struct spool *spool)
{
    struct timespec now;
    if (clock_gettime(CLOCK_REALTIME, &now) == 0 && now.tv_sec > 0 && now.tv_sec < CLOCK_END)
        ids_note(spool, (uint64_t)now.tv_sec * 1000000 + (uint64_t)now.tv_nsec / 1000 - 1);
    return ++spool->last_id;
}

static int move_record(const struct spool *spool, uint64_t from, uint64_t to)
{
    struct file_name name = record_name(to);
    SCOPED_FD work = spool_folder(spool, AREA_WORK, "");
    if (work < 0)
        return work;
    if (renameat(work, record_name(from).text, work, name.text) != 0) {
        if (errno != ENOENT)
            return -errno;
        SCOPED_FD made = openat(work, name.text, O_WRONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0640);
        if (made < 0)
            return -errno;
    }
    return spool_sync_method(spool) == SYNC_CAUTIOUS ? sync_folder(SYNC_CAUTIOUS, work) : 0;
}

int ids_record(struct spool *spool, uint64_t id)
{
    if (id <= spool->recorded_id)
        return 0;
    pthread_mutex_lock(&spool->mutex);
    uint64_t last = spool->last_id;
    int error = move_record(spool, spool->recorded_id, last);
    if (!error)
        spool->recorded_id = last;
    pthread_mutex_unlock(&spool->mutex);
    return error;
}

/* A power cut or a failed call can leave two records. The larger one stays. */
static void see_record(void *context, const struct browse_entry *entry)
{
    struct spool *spool = context;
    if (strncmp(entry->name, PREFIX, strlen(PREFIX)) != 0)
        return;
    uint64_t id = strtoull(entry->name + strlen(PREFIX), NULL, 10), other = spool->recorded_id;
    if (id >= FOLLOWED_END || strcmp(entry->name, record_name(id).text) != 0)
        return;
    spool->recorded_id = id > other ? id : other;
    if (other) {
        SCOPED_FD work = spool_folder(spool, AREA_WORK, "");
        unlinkat(work, record_name(id > other ? other : id).text, 0);
    }
}

static void see_filed(void *spool, const struct browse_entry *entry)
{
    if (entry->kind == ENTRY_INPUT)
        ids_note(spool, entry->label.id);
}

static void search_area(struct spool *spool, enum area area)
{
    int error = browse_tree(spool, area, NULL, see_filed, spool);
    if (error)
        log_warning(
            "cannot read all of %s/: %s; new ids go by the clock, and may be below those there",
            spool_area_name(area), strerror(-error));
}

int ids_load(struct spool *spool)
{
    int error = browse_folder(spool, AREA_WORK, "", see_record, spool);
    ids_note(spool, spool->recorded_id);
    if (error || spool->recorded_id) /* `keep` may have removed the last job from done/. */
        return error;
    search_area(spool, AREA_DONE);
    search_area(spool, AREA_FAILED);
    error = ids_record(spool, spool->last_id);
    if (error)
        log_warning("cannot record the last id in work/: %s", strerror(-error));
    return 0;
}

void ids_sort(struct buffer *ids)
{
    if (ids->size > 0)
        qsort(ids->data, ids->size / sizeof(uint64_t), sizeof(uint64_t), ids_compare);
}

bool ids_contain(const struct buffer *ids, uint64_t id)
{
    return ids->size > 0 && bsearch(&id, ids->data, ids->size / sizeof id, sizeof id, ids_compare);
}
