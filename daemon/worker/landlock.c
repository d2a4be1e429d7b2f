#include "worker/landlock.h"

#include "base/io.h"
#include "base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/landlock.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Every right of Landlock's first ABI. Later ones govern calls that the filter forbids anyway. */
#define ALL_RIGHTS ((LANDLOCK_ACCESS_FS_MAKE_SYM << 1) - 1)

static const char *const libraries[] = {
    "/lib", "/lib64", "/usr/lib", "/usr/lib64", "/usr/local/lib", "/etc/ld.so.cache",
};

static bool allow_file(int ruleset, int fd)
{
    struct landlock_path_beneath_attr rule = {LANDLOCK_ACCESS_FS_READ_FILE, fd};
    /* A file in memory takes no rule, and needs none. */
    return syscall(SYS_landlock_add_rule, ruleset, LANDLOCK_RULE_PATH_BENEATH, &rule, 0) == 0 ||
           errno == EBADFD;
}

static bool allow_reading(int ruleset, const char *path)
{
    SCOPED_FD fd = open(path, O_PATH | O_CLOEXEC);
    return fd < 0 ? errno == ENOENT : allow_file(ruleset, fd);
}

bool landlock_confine(int plugin, bool *enforced, struct problem *problem)
{
    const struct landlock_ruleset_attr handled = {.handled_access_fs = ALL_RIGHTS};
    SCOPED_FD ruleset = (int)syscall(SYS_landlock_create_ruleset, &handled, sizeof handled, 0);
    *enforced = ruleset >= 0;
    /* EPERM is how a container's own filter turns away a call that it does not know. */
    if (ruleset < 0 && (errno == ENOSYS || errno == EOPNOTSUPP || errno == EPERM))
        return true;

    bool allowed = ruleset >= 0 && (plugin < 0 || allow_file(ruleset, plugin));
    for (size_t i = 0; i < COUNT_OF(libraries) && allowed; i++)
        allowed = allow_reading(ruleset, libraries[i]);
    if (!allowed || syscall(SYS_landlock_restrict_self, ruleset, 0) != 0)
        return problem_set(problem, "Landlock failed: %s", strerror(errno));
    return true;
}
