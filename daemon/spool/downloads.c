#include "spool/downloads.h"

#include "base/memory.h"
#include "spool/names.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>

#define RANDOM_SIZE 8

static const struct kind {
    const char *ending;
    /* This file gets the bytes, and is then renamed over an empty placeholder. Beside a file that
     * is not empty it is another upload, and says nothing of that one. */
    bool replaces;
} kinds[] = {
    {".aria2", false},     {".lftp-pget-status", false}, {".st", false},
    {".part", true},       {".partial", true},           {".crdownload", true},
    {".opdownload", true}, {".download", true},          {".crswap", true},
};

struct control_file {
    struct table_node entry;      /* In use for the latest of each download. */
    struct control_file *earlier; /* Of the same download. */
    const struct kind *kind;
    char *name, *download;
};

static struct control_file *latest(const struct downloads *downloads, const char *download)
{
    struct table_node *entry = table_find(&downloads->by_name, download);
    return entry ? CONTAINER_OF(entry, struct control_file, entry) : NULL;
}

static void add(struct downloads *downloads, const char *download, const char *name,
                const struct kind *kind)
{
    struct control_file *earlier = latest(downloads, download);
    if (earlier && strcmp(earlier->name, name) == 0)
        return;
    if (earlier)
        table_remove(&downloads->by_name, &earlier->entry);
    struct control_file *control = memory_zeroed(sizeof *control);
    *control = (struct control_file){.earlier = earlier,
                                     .kind = kind,
                                     .name = memory_string(name),
                                     .download = memory_string(download)};
    table_add(&downloads->by_name, &control->entry, control->download);
}

/* Firefox fetches a.tar.gz as a.XXXXXXXX.tar.gz.part. */
static bool remove_random_part(char *name)
{
    char *dot = strchr(name + (names_base(name) - name), '.');
    if (!dot || strcspn(dot + 1, ".") != RANDOM_SIZE)
        return false;
    const char *rest = dot + 1 + RANDOM_SIZE;
    memmove(dot, rest, strlen(rest) + 1);
    return true;
}

void downloads_note(struct downloads *downloads, const char *ignored)
{
    const char *ending = strrchr(ignored, '.');
    for (const struct kind *kind = kinds; ending && kind < kinds + COUNT_OF(kinds); kind++) {
        if (strcasecmp(ending, kind->ending) != 0)
            continue;
        char *download = memory_format("%.*s", (int)(ending - ignored), ignored);
        add(downloads, download, ignored, kind);
        if (kind->replaces && remove_random_part(download))
            add(downloads, download, ignored, kind);
        free(download);
    }
}

static void free_controls(struct table_node *entry)
{
    for (struct control_file *control = CONTAINER_OF(entry, struct control_file, entry), *earlier;
         control; control = earlier) {
        earlier = control->earlier;
        free(control->name);
        free(control->download);
        free(control);
    }
}

void downloads_clear(struct downloads *downloads)
{
    table_free_all(&downloads->by_name, free_controls);
}

const struct control_file *downloads_find(const struct downloads *downloads, const char *name)
{
    return latest(downloads, name);
}

bool downloads_unfinished(const struct control_file *controls, int folder, bool empty)
{
    /* A look that fails for another reason is no proof that the control file has gone. */
    for (const struct control_file *control = controls; control; control = control->earlier)
        if ((empty || !control->kind->replaces) &&
            (fstatat(folder, names_base(control->name), &(struct stat){0}, AT_SYMLINK_NOFOLLOW) ==
                 0 ||
             errno != ENOENT))
            return true;
    return false;
}
