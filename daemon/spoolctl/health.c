#include "spoolctl/health.h"

#include "base/io.h"
#include "base/quantity.h"
#include "core/reason.h"
#include "spool/listing.h"
#include "spool/names.h"
#include "spool/status_file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <time.h>

#define STALLED_AFTER 3600 /* s without a write, by a producer that has not finished. */
#define MISSED_HEARTBEATS 3
#define MAX_DEPTH 32 /* A folder that goes deeper is taken to hold files. */

struct health {
    const struct client *client;
    json_t *problems;
};

/* The text must be escaped already, as all of the overview is. */
__attribute__((format(printf, 2, 3))) static void add(const struct health *health,
                                                      const char *format, ...)
{
    SCOPED_BUFFER(text);
    SCOPED_BUFFER(bytes);
    va_list arguments;
    va_start(arguments, format);
    buffer_vformat(&text, format, arguments);
    va_end(arguments);
    value_append(health->problems, value_text(value_unescape(&bytes, buffer_text(&text))));
}

/* A daemon that hangs or is suspended still holds its lock. */
static void check_heartbeat(const struct health *health)
{
    const json_t *daemon = json_object_get(health->client->snapshot, "daemon");
    double heartbeat = (double)value_get_count(daemon, "heartbeat");
    struct stat file;
    SCOPED_FD work = spool_folder(health->client->spool, AREA_WORK, "");
    if (heartbeat > 0 &&
        fstatat(work, basename(status_file_path(STATUS_FILE_SNAPSHOT)), &file, 0) == 0 &&
        difftime(time(NULL), file.st_mtime) > MISSED_HEARTBEATS * heartbeat)
        add(health, "the daemon has not reported since %s: it hangs, or cannot write %s",
            quantity_show_time(file.st_mtime).text, status_file_path(STATUS_FILE_SNAPSHOT));
}

static void check_executors(const struct health *health)
{
    const json_t *broker = json_object_get(health->client->snapshot, "broker");
    const json_t *workers = json_object_get(health->client->snapshot, "workers");
    if (broker && !json_is_true(json_object_get(broker, "connected")))
        add(health, "the broker %s is unreachable or unusable: %s", value_get_text(broker, "url"),
            value_get_text(broker, "error"));
    else if (broker && !value_get_count(broker, "machines") && !value_get_count(workers, "limit"))
        add(health, "no job can run: 'workers' is 0, and no machine has joined");
}

/* Whether a folder has a file that its producer would expect to be taken. One that cannot be read
 * may well have. */
static bool holds_files(const char *ignore, int parent, const char *name, unsigned depth)
{
    if (names_ignored(ignore, name))
        return false;
    SCOPED_LISTING(listing);
    SCOPED_FD folder = openat(parent, name, O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (folder < 0)
        return errno != ENOENT;
    if (depth == MAX_DEPTH || listing_read(&listing, folder) != 0)
        return true;
    for (size_t i = 0; i < listing.count; i++) {
        const char *entry = listing_name(&listing, i);
        if (listing.entries[i].is_folder ? holds_files(ignore, folder, entry, depth + 1)
                                         : !names_ignored(ignore, entry))
            return true;
    }
    return false;
}

static void check_file(const struct health *health, const char *queue, int in, const json_t *file)
{
    SCOPED_BUFFER(title);
    SCOPED_BUFFER(bytes);
    const char *name = value_unescape(&bytes, value_get_text(file, "name"));
    const char *shown = client_title(&title, queue, value_get_text(file, "name"));
    const char *detail = value_get_text(file, "detail");
    enum reason reason = reason_from_word(value_get_text(file, "reason"));
    struct stat status;
    if (reason == REASON_STUCK || reason == REASON_POSTPONED || reason == REASON_UNUSABLE_FOLDER)
        add(health, "%s is stuck: %s", shown, detail);
    else if ((reason == REASON_WRITER || reason == REASON_DOWNLOADING || reason == REASON_MARKER ||
              reason == REASON_CHECKSUM) &&
             fstatat(in, name, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
             difftime(time(NULL), status.st_ctime) > STALLED_AFTER)
        add(health, "%s is stuck, unchanged since %s: %s", shown,
            quantity_show_time(status.st_ctime).text, detail);
    else if (reason == REASON_NOT_A_QUEUE && holds_files(health->client->ignore, in, name, 0))
        add(health, "the files in in/%s are not taken: %s", shown, detail);
}

static void check_queue(const struct health *health, const json_t *queue)
{
    const char *name = value_get_text(queue, "name"), *problem = value_get_text(queue, "problem");
    if (problem[0]) {
        add(health, "%s", problem); /* It is why all of its jobs wait. */
        return;
    }
    SCOPED_FD in = spool_folder(health->client->spool, AREA_IN, name);
    json_t *states = json_object_get(queue, "files");
    for (void *at = json_object_iter(states); at; at = json_object_iter_next(states, at)) {
        const json_t *files = json_object_iter_value(at);
        for (size_t i = 0; i < json_array_size(files); i++)
            check_file(health, name, in, json_array_get(files, i));
    }
}

json_t *health_problems(const struct client *client, const json_t *status)
{
    const struct health health = {client, value_array()};
    if (json_is_true(json_object_get(json_object_get(status, "daemon"), "running"))) {
        check_heartbeat(&health);
        check_executors(&health);
    } else {
        add(&health, "no daemon is running on %s", value_get_text(status, "spool"));
    }
    if (json_is_true(json_object_get(status, "disk_full")))
        add(&health, "the disk is full");
    const json_t *queues = json_object_get(status, "queues");
    for (size_t i = 0; i < json_array_size(queues); i++)
        check_queue(&health, json_array_get(queues, i));
    return health.problems;
}
