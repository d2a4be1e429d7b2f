/* A poll reads the new records, then looks which of their jobs are still in work/jobs/, and then
 * reads once more. A job that was gone by then has been committed, so its last record is now in
 * hand. Any other waits for the next poll. */
#include "spool/history_reader.h"

#include "base/escape.h"
#include "base/io.h"
#include "base/memory.h"
#include "base/table.h"
#include "spool/browse.h"
#include "spool/ids.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define CLOCK_SKEW 3600 /* s by which a file server's clock may lag. */

struct entry {
    const struct source *source;
    uint64_t id, finished, serial;
    char *line;    /* NULL if the filter rejects it. It still supersedes an earlier one. */
    bool is_ready; /* Its job has been seen to be gone from work/jobs/. */
};

/* One queue's history. */
struct source {
    struct table_node node;
    struct history_reader *reader;
    uint64_t day, offset; /* How far it has been read. */
    ino_t inode;          /* Of that segment, or 0. */
    uint64_t expired;
    char queue[MANIFEST_NAME_SIZE];
};

struct history_reader {
    const struct spool *spool;
    struct history_filter filter;
    char *needle;
    struct table sources;
    struct buffer entries; /* Of struct entry: read, and not yet shown. */
    uint64_t serial;
};

static struct entry *entries_of(const struct history_reader *reader, size_t *count)
{
    *count = reader->entries.size / sizeof(struct entry);
    return (struct entry *)(void *)reader->entries.data;
}

static void add_source(struct history_reader *reader, const char *queue)
{
    if (table_find(&reader->sources, queue))
        return;
    struct source *source = memory_zeroed(sizeof *source);
    source->reader = reader;
    memccpy(source->queue, queue, '\0', sizeof source->queue - 1);
    table_add(&reader->sources, &source->node, source->queue);
}

static void see_queue(void *reader, const struct browse_entry *entry)
{
    if (entry->is_folder && manifest_name_valid(entry->name))
        add_source(reader, entry->name);
}

static void see_record(void *context, const struct record *record, const char *line, size_t size)
{
    const struct source *source = context;
    struct history_reader *reader = source->reader;
    const struct history_filter *filter = &reader->filter;
    if (filter->name && strcmp(record->name, filter->name) != 0)
        return;
    bool wanted = record->finished >= filter->since &&
                  !(filter->failed && record_is_solved(record)) &&
                  (filter->with_expired || !history_is_expired(record, source->expired));
    struct entry entry = {source, record->id, record->finished, reader->serial++,
                          .line = wanted ? memory_checked(strndup(line, size)) : NULL};
    buffer_add(&reader->entries, &entry, sizeof entry);
}

/* One that has been replaced has only lost records since it was begun. */
static int read_segment(struct source *source, int folder, uint64_t day)
{
    struct stat status;
    SCOPED_FD file = browse_open(folder, history_segment_name(day).text);
    if (file < 0 || fstat(file, &status) != 0)
        return file == -ENOENT ? 0 : file < 0 ? file : -errno;
    if (day != source->day || !source->inode)
        source->offset = 0;
    else if (status.st_ino != source->inode)
        return 0;
    source->day = day;
    source->inode = status.st_ino;
    if (status.st_mtime < (int64_t)(source->reader->filter.since / 1000) - CLOCK_SKEW) {
        source->offset = (uint64_t)status.st_size; /* No record in it is late enough. */
        return 0;
    }
    int more;
    do
        more = history_scan(file, &source->offset, source->reader->needle, see_record, source);
    while (more > 0);
    return more;
}

static int read_source(struct source *source)
{
    struct history_index index = {0};
    SCOPED_FD folder =
        spool_folder(source->reader->spool, AREA_WORK, history_folder(source->queue).text);
    int error = history_index_read(&index, folder);
    source->expired = index.expired;
    for (size_t i = 0; i < index.count && !error; i++)
        if (index.days[i] >= source->day)
            error = read_segment(source, folder, index.days[i]);
    history_index_free(&index);
    return error;
}

static int read_sources(struct history_reader *reader)
{
    int error = reader->filter.queue
                    ? 0
                    : browse_folder(reader->spool, AREA_WORK, HISTORY_FOLDER, see_queue, reader);
    for (struct table_node *node = NULL; !error && (node = table_next(&reader->sources, node));)
        error = read_source(CONTAINER_OF(node, struct source, node));
    return error;
}

/* The ids in one folder of work/jobs/. */
struct unfinished {
    struct table_node node;
    struct buffer ids;
    char path[];
};

static void free_unfinished(struct table_node *node)
{
    struct unfinished *unfinished = CONTAINER_OF(node, struct unfinished, node);
    buffer_free(&unfinished->ids);
    free(unfinished);
}

/* Each folder is listed once, when the first record of it is met. */
static int check_entry(const struct history_reader *reader, struct table *folders,
                       struct entry *entry)
{
    SCOPED_BUFFER(name);
    const char *field = strchr(entry->line, '\t') + 1;
    struct path path =
        names_folder(entry->source->queue, escape_undo(&name, field, strcspn(field, "\t")));

    int error = 0;
    struct table_node *node = table_find(folders, path.text);
    if (!node) {
        size_t size = strlen(path.text) + 1;
        struct unfinished *made = memory_zeroed(sizeof *made + size);
        table_add(folders, node = &made->node, memcpy(made->path, path.text, size));
        error = browse_job_ids(reader->spool, path.text, &made->ids);
    }
    entry->is_ready = !ids_contain(&CONTAINER_OF(node, struct unfinished, node)->ids, entry->id);
    return error;
}

static int check_entries(struct history_reader *reader)
{
    struct table folders = {0};
    int error = 0;
    size_t count;
    struct entry *entries = entries_of(reader, &count);
    for (size_t i = 0; i < count && !error; i++)
        if (entries[i].line)
            error = check_entry(reader, &folders, &entries[i]);
    table_free_all(&folders, free_unfinished);
    return error;
}

static int compare_jobs(const struct entry *a, const struct entry *b)
{
    return a->id != b->id ? ids_compare(&a->id, &b->id)
                          : strcmp(a->source->queue, b->source->queue);
}

static int by_job(const void *first, const void *second)
{
    const struct entry *a = first, *b = second;
    int order = compare_jobs(a, b);
    return order ? order : ids_compare(&a->serial, &b->serial);
}

/* The records of one group are in the order in which it publishes them. */
static int by_time(const void *first, const void *second)
{
    const struct entry *a = first, *b = second;
    if (a->finished != b->finished)
        return ids_compare(&a->finished, &b->finished);
    return ids_compare(&a->serial, &b->serial);
}

/* Leaves each job's last record, if the filter takes that. */
static void drop_superseded(struct history_reader *reader)
{
    size_t count, kept = 0;
    struct entry *entries = entries_of(reader, &count);
    qsort(entries, count, sizeof *entries, by_job);
    for (size_t i = 0; i < count; i++) {
        if (i + 1 < count && compare_jobs(&entries[i], &entries[i + 1]) == 0) {
            entries[i + 1].is_ready |= entries[i].is_ready;
            free(entries[i].line);
        } else if (entries[i].line) {
            entries[kept++] = entries[i];
        }
    }
    reader->entries.size = kept * sizeof *entries;
}

void history_reader_show(struct history_reader *reader, history_show *show, void *context)
{
    size_t count, kept = 0;
    struct entry *entries = entries_of(reader, &count);
    if (count == 0)
        return;
    qsort(entries, count, sizeof *entries, by_time);
    for (size_t i = 0; i < count; i++) {
        struct record record;
        if (!entries[i].is_ready) {
            entries[kept++] = entries[i];
            continue;
        }
        if (record_parse(entries[i].line, strlen(entries[i].line), &record))
            show(context, entries[i].source->queue, &record);
        free(entries[i].line);
    }
    reader->entries.size = kept * sizeof *entries;
}

int history_reader_read(struct history_reader *reader)
{
    int error = read_sources(reader);
    if (!error && reader->entries.size > 0) {
        error = check_entries(reader);
        if (!error)
            error = read_sources(reader);
        drop_superseded(reader);
    }
    reader->filter.since = 0;
    return error;
}

int history_reader_poll(struct history_reader *reader, history_show *show, void *context)
{
    int error = history_reader_read(reader);
    if (!error)
        history_reader_show(reader, show, context);
    return error;
}

struct history_reader *history_reader_new(const struct spool *spool, struct history_filter filter)
{
    struct history_reader *reader = memory_zeroed(sizeof *reader);
    *reader = (struct history_reader){
        .spool = spool,
        .filter = filter,
        .needle = filter.name ? memory_format("\t%s\t", filter.name) : NULL,
    };
    add_source(reader, filter.queue ? filter.queue : "");
    return reader;
}

static void free_source(struct table_node *node)
{
    free(CONTAINER_OF(node, struct source, node));
}

void history_reader_free(struct history_reader *reader)
{
    size_t count;
    struct entry *entries = entries_of(reader, &count);
    for (size_t i = 0; i < count; i++)
        free(entries[i].line);
    table_free_all(&reader->sources, free_source);
    buffer_free(&reader->entries);
    free(reader->needle);
    free(reader);
}
