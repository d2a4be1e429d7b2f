#include "spool/history.h"

#include "base/io.h"
#include "base/memory.h"
#include "spool/folders.h"
#include "spool/ids.h"
#include "spool/listing.h"
#include "spool/state.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define CHUNK ((size_t)1 << 20) /* Far more than any record. */

struct path history_folder(const char *queue)
{
    return names_join(HISTORY_FOLDER, queue);
}

struct file_name history_segment_name(uint64_t day)
{
    struct file_name name;
    snprintf(name.text, sizeof name.text, "%" PRIu64 ".log", day);
    return name;
}

struct file_name history_expiry_name(uint64_t time)
{
    struct file_name name;
    snprintf(name.text, sizeof name.text, "expired.%" PRIu64, time);
    return name;
}

uint64_t history_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return now.tv_sec < 0 ? 0 : (uint64_t)now.tv_sec * 1000 + (uint64_t)now.tv_nsec / 1000000;
}

/* Writing */

void history_add(struct history_writer *writer, const struct record *record)
{
    if (writer->text.size == 0)
        buffer_add(&writer->text, "\n", 1); /* It ends a line that a crash may have cut short. */
    record_print(&writer->text, record);
}

/* In one write, and under the lock that history_seal() takes. */
static int append(struct history_writer *writer, struct spool *spool, int folder)
{
    pthread_mutex_lock(&spool->mutex);
    writer->file = openat(folder, history_segment_name(spool->recorded_id / HISTORY_DAY).text,
                          O_WRONLY | O_APPEND | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0640);
    ssize_t size =
        writer->file < 0 ? -1 : write(writer->file, writer->text.data, writer->text.size);
    int error = size < 0 ? -errno : (size_t)size < writer->text.size ? -ENOSPC : 0;
    pthread_mutex_unlock(&spool->mutex);
    return error;
}

int history_write(struct history_writer *writer, struct spool *spool, bool will_sync)
{
    if (writer->written)
        return writer->error;
    struct path path = history_folder(writer->queue);
    SCOPED_FOLDERS folders = {.spool = spool, .path = path.text};
    int folder = folders_get(&folders, AREA_WORK);
    writer->written = true;
    writer->file = -1;
    writer->error = folder < 0 ? folder : append(writer, spool, folder);
    if (!writer->error && will_sync)
        sync_start(writer->file);
    else
        io_close(&writer->file);
    return writer->error;
}

int history_sync(struct history_writer *writer, const struct spool *spool)
{
    if (writer->synced)
        return writer->error;
    writer->synced = true;
    writer->error = sync_and_close(&writer->file);
    if (!writer->error && spool_sync_method(spool) != SYNC_ORDERED) { /* The segment may be new. */
        SCOPED_FD folder = spool_folder(spool, AREA_WORK, history_folder(writer->queue).text);
        writer->error = sync_folder(spool_sync_method(spool), folder);
    }
    return writer->error;
}

void history_close(struct history_writer *writer)
{
    if (writer->written)
        io_close(&writer->file);
    buffer_free(&writer->text);
}

uint64_t history_seal(struct spool *spool, uint64_t now)
{
    /* No later job may look old, even if the clock is set back. */
    ids_note(spool, now);
    (void)!ids_record(spool, now); /* Or else the segment stays open. */
    pthread_mutex_lock(&spool->mutex);
    uint64_t day = spool->recorded_id / HISTORY_DAY;
    pthread_mutex_unlock(&spool->mutex);
    return day;
}

/* Reading */

int history_index_read(struct history_index *index, int folder)
{
    SCOPED_LISTING(listing);
    int error = folder == -ENOENT ? 0 : listing_read(&listing, folder);
    history_index_free(index);
    index->days = memory_resize(NULL, listing.count + 1, sizeof *index->days);
    for (size_t i = 0; i < listing.count; i++) {
        const char *name = listing_name(&listing, i);
        uint64_t number = strtoull(name + strcspn(name, "0123456789"), NULL, 10);
        if (strcmp(name, history_segment_name(number).text) == 0)
            index->days[index->count++] = number;
        else if (strcmp(name, history_expiry_name(number).text) == 0 && number > index->expired)
            index->expired = number;
    }
    qsort(index->days, index->count, sizeof *index->days, ids_compare);
    return error;
}

void history_index_free(struct history_index *index)
{
    free(index->days);
    *index = (struct history_index){0};
}

bool history_is_expired(const struct record *record, uint64_t expired)
{
    return record->id < expired && record->finished < expired / 1000 && record_is_solved(record);
}

bool history_next_job(const char *result, struct label *next)
{
    const char *jobs = spool_area_name(AREA_JOBS);
    size_t size = strlen(jobs);
    return strncmp(result, jobs, size) == 0 && result[size] == '/' &&
           names_parse(names_folder("", result + size + 1).text, names_base(result), next) ==
               ENTRY_INPUT;
}

/* The data ends with a line feed. */
static void visit_lines(const char *at, const char *end, const char *needle, history_visit *visit,
                        void *context)
{
    SCOPED_BUFFER(copy);
    for (const char *found;
         at < end &&
         (found = needle ? memmem(at, (size_t)(end - at), needle, strlen(needle)) : at);) {
        const char *before = memrchr(at, '\n', (size_t)(found - at));
        const char *line = before ? before + 1 : at;
        size_t size = (size_t)((const char *)memchr(found, '\n', (size_t)(end - found)) - line);
        struct record record;
        copy.size = 0;
        buffer_add(&copy, line, size + 1);
        if (record_parse(copy.data, size, &record))
            visit(context, &record, line, size);
        at = line + size + 1;
    }
}

int history_scan(int file, uint64_t *offset, const char *needle, history_visit *visit,
                 void *context)
{
    struct stat status;
    if (fstat(file, &status) != 0)
        return -errno;
    uint64_t left = (uint64_t)status.st_size > *offset ? (uint64_t)status.st_size - *offset : 0;
    size_t wanted = left < CHUNK ? (size_t)left : CHUNK;
    SCOPED_BUFFER(chunk);
    ssize_t size = io_read_at(file, buffer_room(&chunk, wanted + 1), wanted, (off_t)*offset);
    if (size < 0)
        return (int)size;
    const char *last = memrchr(chunk.data, '\n', (size_t)size);
    if (last)
        visit_lines(chunk.data, last + 1, needle, visit, context);
    bool full = (size_t)size == CHUNK;
    *offset += last ? (size_t)(last + 1 - chunk.data) : full ? CHUNK : 0;
    return full;
}
