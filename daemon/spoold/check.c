#include "spoold/check.h"

#include "base/log.h"
#include "cli/cli.h"
#include "spool/diagnose.h"

#include <errno.h>
#include <grp.h>
#include <libgen.h>
#include <limits.h>
#include <pwd.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Only the service's own account need reach its spool. Anybody may check the rest. */
static bool pass_unseen(const char *path, int error)
{
    log_warning("the spool %s was not examined: %s; check as root or as its owner", path,
                strerror(error));
    return true;
}

static bool can_be_made(const char *path)
{
    char copy[PATH_MAX], *above = copy;
    snprintf(copy, sizeof copy, "%s", path);
    while (lstat(above, &(struct stat){0}) != 0 && errno == ENOENT)
        above = dirname(above);
    if (eaccess(above, W_OK | X_OK) == 0)
        return true;
    if (strcmp(path, SETTINGS_DEFAULT_SPOOL) == 0 && errno == EACCES) /* The package makes it. */
        return pass_unseen(path, ENOENT);
    log_error("cannot make the spool %s: %s: %s", path, above, strerror(errno));
    return false;
}

static bool check_queues(const char *path, const struct queues *queues)
{
    struct problem problem;
    struct spool *spool = spool_preview(path, &problem);
    if (!spool) {
        log_error("%s", problem.text);
        return false;
    }
    bool usable = true;
    for (size_t i = 0; i <= queues->count; i++) {
        if (diagnose_queue(spool, i == 0 ? "" : queues->queue[i - 1].name, &problem) != 0) {
            log_error("cannot use the spool %s: %s", path, problem.text);
            usable = false;
        }
    }
    spool_close(spool);
    return usable;
}

/* So that the kernel judges, with ACLs and the folders above the spool. */
static bool become_user_of(const char *path)
{
    uid_t user = 0;
    gid_t group = 0;
    struct spool *spool = spool_preview(path, &(struct problem){0});
    if (spool)
        spool_user(spool, &user, &group);
    spool_close(spool);
    if (user == 0)
        return false;
    const struct passwd *record = getpwuid(user);
    return (record ? initgroups(record->pw_name, record->pw_gid) : setgroups(0, NULL)) == 0 &&
           setegid(group) == 0 && seteuid(user) == 0;
}

static bool check_spool(const char *path, const struct queues *queues)
{
    struct stat status;
    if (stat(path, &status) != 0 && errno == ENOENT)
        return can_be_made(path);
    if (eaccess(path, R_OK | X_OK) != 0 && errno == EACCES &&
        (stat(path, &status) != 0 || (S_ISDIR(status.st_mode) && status.st_uid != geteuid())))
        return pass_unseen(path, EACCES);
    bool changed = geteuid() == 0 && become_user_of(path);
    bool usable = check_queues(path, queues);
    return (!changed || seteuid(0) == 0) && usable;
}

int check_run(const struct arguments *arguments, const struct configuration *configuration)
{
    const struct catalog *catalog = configuration->catalog;
    bool usable =
        arguments->join || check_spool(configuration->settings->spool, configuration->queues);
    if (!usable || catalog->broken_count > 0 || catalog->unusable_count > 0)
        return EXIT_TROUBLE;
    printf("The settings and plugins are in order: %zu solvers, %zu queues.\n",
           catalog->solver_count, configuration->queues->count);
    return EXIT_OK;
}
