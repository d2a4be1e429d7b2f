#include "spool/pairing.h"

#include "base/escape.h"
#include "base/io.h"
#include "base/log.h"
#include "spool/browse.h"
#include "spool/history_reader.h"
#include "spool/ids.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>

#define OUT "out/"
#define SECOND 1000000 /* µs */

/* The folder in out/ of a path from the spool's root, or -1. A record is not trusted to stay there.
 */
static int open_folder_of(const struct spool *spool, const char *path)
{
    if (strncmp(path, OUT, strlen(OUT)) != 0 || strstr(path, "/../"))
        return -1;
    return spool_folder(spool, AREA_OUT, names_folder("", path + strlen(OUT)).text);
}

/* The result of a step of a chain is the next step's input, and is filed as that. */
static struct path locate_input(const struct spool *spool, const struct label *job)
{
    for (enum area area = AREA_DONE; area <= AREA_FAILED; area++) {
        SCOPED_FD folder = spool_job_folder(spool, area, job);
        if (fstatat(folder, names_input(job).text, &(struct stat){0}, AT_SYMLINK_NOFOLLOW) == 0)
            return spool_job_path(area, job, names_input(job));
    }
    return spool_job_path(AREA_JOBS, job, names_input(job));
}

struct path pairing_locate(const struct spool *spool, const char *path, uint64_t id)
{
    struct label next;
    if (history_next_job(path, &next))
        return locate_input(spool, &next);
    SCOPED_FD folder = open_folder_of(spool, path);
    struct file_name aside = names_set_aside(names_base(path), id);
    bool moved = fstatat(folder, aside.text, &(struct stat){0}, AT_SYMLINK_NOFOLLOW) == 0;
    return moved ? names_join(names_folder("", path).text, aside.text) : names_join("", path);
}

/* Of several jobs of one name in one second, the last made the outcome that has the name. */
static bool date_file(int folder, const char *name, uint64_t id)
{
    uint64_t found = browse_outcome_id(folder, name);
    struct timespec times[2];
    ids_to_times(id, times);
    if (found / SECOND == id / SECOND && found < id)
        utimensat(folder, name, times, AT_SYMLINK_NOFOLLOW);
    return found != 0;
}

static void date_outcome(int folder, const char *name, uint64_t id)
{
    if (!date_file(folder, names_set_aside(name, id).text, id))
        date_file(folder, name, id);
}

static void see_filed(void *spool, const struct browse_entry *entry)
{
    if (entry->kind != ENTRY_INPUT)
        return;
    SCOPED_FD out = spool_folder(spool, AREA_OUT, entry->folder);
    date_outcome(out, names_outcome(&entry->label, entry->area == AREA_FAILED).text,
                 entry->label.id);
}

static void see_record(void *spool, const char *queue, const struct record *record)
{
    (void)queue;
    SCOPED_BUFFER(path);
    escape_undo(&path, record->result, strlen(record->result));
    SCOPED_FD folder = open_folder_of(spool, buffer_text(&path));
    date_outcome(folder, names_base(buffer_text(&path)), record->id);
}

/* Whether the file system would keep the fraction. */
static bool set_fraction(int work, const char *name)
{
    struct stat status;
    struct timespec times[2];
    ids_to_times(history_now() * 1000 + 1, times);
    return utimensat(work, name, times, AT_SYMLINK_NOFOLLOW) == 0 &&
           fstatat(work, name, &status, AT_SYMLINK_NOFOLLOW) == 0 && status.st_mtim.tv_nsec != 0;
}

/* work/format is never written again, so its time tells of the copy; and it is mended last. The
 * inputs' names have the ids of jobs that are older than the history, and the history those of
 * results with a name of their own, or whose inputs are gone. */
void pairing_restore(struct spool *spool)
{
    struct stat format;
    SCOPED_FD work = spool_folder(spool, AREA_WORK, "");
    if (fstatat(work, "format", &format, AT_SYMLINK_NOFOLLOW) != 0 || format.st_mtim.tv_nsec != 0 ||
        !set_fraction(work, "lock"))
        return;
    log_notice("the spool's times have been rounded, as by a restore; dating its outcomes again");
    struct history_reader *reader = history_reader_new(spool, (struct history_filter){0});
    int error = history_reader_poll(reader, see_record, spool);
    history_reader_free(reader);
    for (enum area area = AREA_DONE; area <= AREA_FAILED; area++) {
        int walk_error = browse_tree(spool, area, NULL, see_filed, spool);
        error = error ? error : walk_error;
    }
    error = error ? error : sync_file_system(work);
    if (error)
        log_warning("cannot date every outcome: %s; the next start tries again", strerror(-error));
    else
        set_fraction(work, "format");
}
