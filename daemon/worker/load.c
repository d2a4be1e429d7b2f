#include "worker/load.h"

#include "base/io.h"
#include "base/memory.h"
#include "worker/filter.h"
#include "worker/landlock.h"
#include "worker/last_words.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/capability.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#define MAX_DESCRIPTORS 16

/* A folder that anyone may write lets them replace a plugin at any depth below it, unless it is
 * sticky, as /tmp is. Into the plugin's own folder they could put new plugins even then. */
static bool check_folders(const char *file, struct problem *problem)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s", file);
    bool own_folder = true;
    for (char *slash; (slash = strrchr(path, '/')); own_folder = false) {
        *slash = '\0';
        const char *folder = slash == path ? "/" : path;
        struct stat status;
        if (stat(folder, &status) != 0)
            return problem_set(problem, "%s: %s", folder, strerror(errno));
        if ((status.st_mode & S_IWOTH) && (own_folder || !(status.st_mode & S_ISVTX)))
            return problem_set(problem, "anyone may overwrite it, since anyone may write in %s",
                               folder);
    }
    return true;
}

/* Whoever can replace a plugin reads every job and writes every answer. */
static bool check_ownership(const char *plugin, struct problem *problem)
{
    char target[PATH_MAX];
    struct stat status;
    if (!realpath(plugin, target) || stat(target, &status) != 0)
        return problem_set(problem, "%s", strerror(errno));
    if (!S_ISREG(status.st_mode))
        return problem_set(problem, "it is not a regular file");
    if (status.st_mode & S_IWOTH)
        return problem_set(problem, "anyone may overwrite it; run chmod o-w on it");
    return check_folders(plugin, problem) && check_folders(target, problem);
}

/* The limit is on address space, the one measure that no kind of mapping escapes. What is mapped
 * so far, the arenas above all, is added to it. */
static bool limit_memory(uint64_t memory)
{
#ifdef SPOOLD_SANITIZE
    (void)memory; /* AddressSanitizer maps terabytes as it goes. */
    return true;
#else
    char pages[64] = "";
    SCOPED_FD fd = open("/proc/self/statm", O_RDONLY | O_CLOEXEC);
    if (fd < 0 || io_read_at(fd, pages, sizeof pages - 1, 0) <= 0)
        return false;
    struct rlimit limit;
    if (getrlimit(RLIMIT_AS, &limit) != 0)
        return false;
    rlim_t wanted = (rlim_t)strtoull(pages, NULL, 10) * (rlim_t)getpagesize() + memory;
    limit.rlim_cur = limit.rlim_max = wanted < limit.rlim_max ? wanted : limit.rlim_max;
    return setrlimit(RLIMIT_AS, &limit) == 0;
#endif
}

static bool limit_process(const struct setup *setup, struct problem *problem)
{
    /* Stopping is the daemon's decision: a `pkill spoold` must not fail the running jobs. */
    signal(SIGTERM, SIG_IGN);
    signal(SIGINT, SIG_IGN);
    signal(SIGHUP, SIG_IGN);
    closefrom(MESSAGE_FD + 1);

    if (!limit_memory(setup->memory) || setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0}) != 0 ||
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){MAX_DESCRIPTORS, MAX_DESCRIPTORS}) != 0 ||
        prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0 || prctl(PR_SET_PDEATHSIG, SIGKILL) != 0)
        return problem_set(problem, "cannot set the worker's limits: %s", strerror(errno));

    /* The signal is sent only if the daemon dies from now on. */
    if ((uint64_t)getppid() != setup->parent)
        return problem_set(problem, "the daemon has gone");
    return true;
}

static bool open_plugin(const char *path, const struct spoold_plugin **plugin,
                        struct problem *problem)
{
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!library)
        return problem_set(problem, "%s", dlerror());
    *plugin = dlsym(library, "spoold_plugin");
    if (!*plugin)
        return problem_set(problem, "it has no symbol spoold_plugin; use SPOOLD_PLUGIN()");

    /* Whatever a constructor opened. */
    for (int fd = MESSAGE_FD + 1; fd < MAX_DESCRIPTORS; fd++)
        close(fd);
    return true;
}

/* The daemon's service has CAP_LEASE, and a daemon run by root has everything. */
static bool drop_capabilities(struct problem *problem)
{
    struct __user_cap_header_struct header = {.version = _LINUX_CAPABILITY_VERSION_3};
    struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3];
    if (syscall(SYS_capget, &header, sets) != 0)
        return problem_set(problem, "cannot read the capabilities: %s", strerror(errno));

    /* Root keeps the right to reach a plugin in another user's folder. Landlock still applies. */
    uint32_t kept = sets[0].effective & CAP_TO_MASK(CAP_DAC_READ_SEARCH);
    memset(sets, 0, sizeof sets);
    sets[0].effective = sets[0].permitted = kept;
    if (syscall(SYS_capset, &header, sets) != 0)
        return problem_set(problem, "cannot drop the capabilities: %s", strerror(errno));
    return true;
}

bool load_confined(const struct setup *setup, const struct spoold_plugin **plugin,
                   bool *has_landlock, struct problem *problem)
{
    bool rehearsal = setup->path[0] == '\0';
    return (rehearsal || check_ownership(setup->path, problem)) && drop_capabilities(problem) &&
           limit_process(setup, problem) && last_words_prepare(problem) &&
           landlock_confine(setup->path, has_landlock, problem) &&
           filter_install(FILTER_LOADING, problem) &&
           (rehearsal || open_plugin(setup->path, plugin, problem)) &&
           filter_install(FILTER_SOLVING, problem);
}
