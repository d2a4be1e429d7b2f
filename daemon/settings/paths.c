#include "settings/paths.h"

#include "base/buffer.h"
#include "base/memory.h"

#include <libgen.h>
#include <string.h>
#include <sys/stat.h>

/* What the daemon, producers and consumers act on, from the spool's root. */
static const char *const reserved[] = {
    "in/",        "out/",       "done/",        "failed/",
    "work/jobs/", "work/lock/", "work/format/", "work/status.json/"};

/* Appends the absolute path, with no links and a final '/'. Its last parts need not exist yet. */
static void resolve(struct buffer *to, const char *path)
{
    char *real = realpath(path, NULL), *copy = memory_string(path), *other = memory_string(path);
    const char *parent = dirname(copy), *name = basename(other);
    if (real || strcmp(parent, path) == 0) {
        buffer_format(to, "%s/", !real ? path : real[1] ? real : "");
    } else {
        resolve(to, parent);
        if (strcmp(name, "..") == 0)
            while (to->size > 1 && to->data[--to->size - 1] != '/')
                continue;
        else if (strcmp(name, ".") != 0)
            buffer_format(to, "%s/", name);
    }
    free(real);
    free(copy);
    free(other);
}

static bool check_outside(const char *what, const char *path, const struct settings *settings,
                          struct problem *problem)
{
    SCOPED_BUFFER(spool);
    SCOPED_BUFFER(file);
    resolve(&spool, settings->spool);
    resolve(&file, path);
    if (strncmp(buffer_text(&file), spool.data, spool.size) != 0)
        return true;
    for (size_t i = 0; i < COUNT_OF(reserved); i++)
        if (strncmp(file.data + spool.size, reserved[i], strlen(reserved[i])) == 0)
            return problem_set(
                problem, "%s: %s cannot be in the spool's %.*s, which is %s; choose another place",
                what, path, (int)strlen(reserved[i]) - 1, reserved[i],
                i == 0 ? "for jobs" : "the daemon's to fill");
    return true;
}

/* The metrics replace whatever has their name. */
static bool check_apart(const char *what, const char *path, const char *metrics,
                        struct problem *problem)
{
    struct stat one, other;
    if (!metrics || path == metrics || stat(path, &one) != 0 || stat(metrics, &other) != 0 ||
        one.st_dev != other.st_dev || one.st_ino != other.st_ino)
        return true;
    return problem_set(problem, "metrics: %s is also %s; choose another place", metrics, what);
}

static bool check_path(const char *what, const char *path, const struct settings *settings,
                       struct problem *problem)
{
    return !path || (check_outside(what, path, settings, problem) &&
                     check_apart(what, path, settings->metrics, problem));
}

bool settings_check_paths(const struct settings *settings, struct problem *problem)
{
    struct stat status;
    const char *metrics = settings->metrics;
    bool valid = check_path("the settings file", settings->file, settings, problem);
    if (valid && metrics &&
        (strrchr(metrics, '\0')[-1] == '/' ||
         (stat(metrics, &status) == 0 && S_ISDIR(status.st_mode))))
        valid = problem_set(
            problem, "metrics: %s is a folder; name a file, such as spoold.prom in it", metrics);
    for (const struct setting_row *row = setting_rows; valid && row->key; row++)
        if (row->kind == SETTING_PATH)
            valid = check_path(row->key, *(char *const *)((const char *)settings + row->offset),
                               settings, problem);
    return valid || (settings->file && problem_prefix(problem, "%s", settings->file));
}
