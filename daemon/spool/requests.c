#include "spool/requests.h"

#include "base/io.h"
#include "base/memory.h"
#include "spool/folders.h"
#include "spool/listing.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MAX_NUMBERS 5

static const struct {
    const char *word;
    size_t numbers;
} kinds[] = {
    [REQUEST_PAUSE] = {"pause", 0},
    [REQUEST_WAIT] = {"wait", 1},
    [REQUEST_CANCEL] = {"cancel", MAX_NUMBERS},
};

struct file_name requests_entry(const struct operator_request *request)
{
    const struct stamp *stamp = &request->stamp;
    const uint64_t numbers[MAX_NUMBERS] = {request->label.id, stamp->inode, stamp->size,
                                           (uint64_t)stamp->modified, (uint64_t)stamp->changed};
    struct file_name entry;
    char *end = stpcpy(entry.text, kinds[request->kind].word);
    for (size_t i = 0; i < kinds[request->kind].numbers; i++)
        end += snprintf(end, sizeof ".18446744073709551615", ".%" PRIu64, numbers[i]);
    if (!request->all)
        stpcpy(stpcpy(end, "."), request->label.queue);
    return entry;
}

/* Only a name that requests_entry() would write is a request. */
static bool parse_as(enum request_kind kind, const char *entry, struct operator_request *request)
{
    uint64_t numbers[MAX_NUMBERS] = {0};
    char *rest = strchrnul(entry, '.');
    for (size_t i = 0; i < kinds[kind].numbers && *rest; i++)
        numbers[i] = strtoull(rest + 1, &rest, 10);
    *request = (struct operator_request){
        .kind = kind,
        .all = !*rest && kind != REQUEST_CANCEL,
        .label = names_label(numbers[0], *rest ? rest + 1 : "", ""),
        .stamp = {numbers[1], numbers[2], (int64_t)numbers[3], (int64_t)numbers[4]},
    };
    return strcmp(requests_entry(request).text, entry) == 0;
}

static int add_entry(struct requests *requests, int folder, const char *entry)
{
    struct operator_request request;
    enum request_kind kind = 0;
    while (kind < COUNT_OF(kinds) && !parse_as(kind, entry, &request))
        kind++;
    if (kind == COUNT_OF(kinds))
        return 0;
    if (kind == REQUEST_CANCEL) {
        char name[PATH_MAX];
        ssize_t size = readlinkat(folder, entry, name, sizeof name - 1);
        if (size < 0)
            return errno == ENOENT || errno == EINVAL ? 0 : -errno;
        name[size] = '\0';
        struct label named = names_label(request.label.id, request.label.queue, name);
        request.label = named;
    }
    requests->items[requests->count++] = request;
    return 0;
}

int requests_read(const struct spool *spool, struct requests *requests)
{
    SCOPED_LISTING(listing);
    SCOPED_FD folder = spool_folder(spool, AREA_WORK, REQUESTS_FOLDER);
    int error = folder == -ENOENT ? 0 : listing_read(&listing, folder);
    requests_free(requests);
    if (listing.count > 0)
        requests->items = memory_resize(NULL, listing.count, sizeof *requests->items);
    for (size_t i = 0; i < listing.count && !error; i++)
        error = add_entry(requests, folder, listing_name(&listing, i));
    return error;
}

void requests_free(struct requests *requests)
{
    free(requests->items);
    *requests = (struct requests){0};
}

bool requests_pause(const struct requests *requests, const char *queue)
{
    for (size_t i = 0; i < requests->count; i++) {
        const struct operator_request *request = &requests->items[i];
        if (request->kind == REQUEST_PAUSE &&
            (request->all || strcmp(request->label.queue, queue) == 0))
            return true;
    }
    return false;
}

bool requests_equal(const struct operator_request *one, const struct operator_request *other)
{
    return one->label.id == other->label.id && one->stamp.inode == other->stamp.inode &&
           strcmp(requests_entry(one).text, requests_entry(other).text) == 0;
}

int requests_open(const struct spool *spool)
{
    int folder = spool_folder(spool, AREA_WORK, REQUESTS_FOLDER);
    if (folder != -ENOENT)
        return folder;
    uid_t user;
    gid_t group;
    spool_user(spool, &user, &group);
    SCOPED_FD work = spool_folder(spool, AREA_WORK, "");
    if (work < 0 || (mkdirat(work, REQUESTS_FOLDER, 0700) != 0 && errno != EEXIST))
        return work < 0 ? work : -errno;
    SCOPED_FD made = spool_folder(spool, AREA_WORK, REQUESTS_FOLDER);
    if (made < 0 || (geteuid() == 0 && fchown(made, user, group) != 0))
        return made < 0 ? made : -errno;
    fchmod(made, folders_mode(AREA_WORK)); /* Where this fails, so would the daemon's. */
    int error = sync_folder(spool_sync_method(spool), work);
    return error ? error : io_take(&made);
}

/* Neither takes a block of a disk that may be full, unless the job's name is long. */
int requests_add(int folder, const struct operator_request *request)
{
    struct file_name entry = requests_entry(request);
    if (request->kind == REQUEST_CANCEL)
        return symlinkat(request->label.name, folder, entry.text) == 0 || errno == EEXIST ? 0
                                                                                          : -errno;
    SCOPED_FD file = openat(folder, entry.text, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0644);
    return file >= 0 || errno == EEXIST ? 0 : -errno;
}

int requests_remove(int folder, const struct operator_request *request)
{
    return unlinkat(folder, requests_entry(request).text, 0) == 0 || errno == ENOENT ? 0 : -errno;
}

bool requests_exist(int folder, const struct operator_request *request)
{
    return fstatat(folder, requests_entry(request).text, &(struct stat){0}, AT_SYMLINK_NOFOLLOW) ==
               0 ||
           errno != ENOENT;
}

/* The daemon hears of a folder's new time, and not of a removal. */
int requests_commit(const struct spool *spool, int folder)
{
    return futimens(folder, NULL) == 0 ? sync_folder(spool_sync_method(spool), folder) : -errno;
}
