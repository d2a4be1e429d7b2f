#include "worker/load.h"

#include "base/io.h"
#include "base/memory.h"
#include "worker/crash_handler.h"
#include "worker/filter.h"
#include "worker/landlock.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <linux/capability.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define MAX_DESCRIPTORS 16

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

/* The same depth of recursion works wherever the daemon was started. */
static bool limit_stack(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_STACK, &limit) != 0)
        return false;
    limit.rlim_cur = LIMITS_STACK < limit.rlim_max ? LIMITS_STACK : limit.rlim_max;
    return setrlimit(RLIMIT_STACK, &limit) == 0;
}

/* Even gmtime() opens the time zone's file, unless libc has settled on a zone already. */
static bool settle_time_zone(struct problem *problem)
{
    if (setenv("TZ", "UTC0", true) != 0)
        return problem_set(problem, "cannot set the time zone: %s", strerror(errno));
    tzset();
    return true;
}

static bool limit_process(const struct setup *setup, struct problem *problem)
{
    /* Stopping is the daemon's decision: a `pkill spoold` must not fail the running jobs. */
    signal(SIGTERM, SIG_IGN);
    signal(SIGINT, SIG_IGN);
    signal(SIGHUP, SIG_IGN);
    closefrom(setup->path[0] ? PLUGIN_FD + 1 : PLUGIN_FD);

    if (!limit_memory(setup->memory) || !limit_stack() ||
        setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0}) != 0 ||
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){MAX_DESCRIPTORS, MAX_DESCRIPTORS}) != 0 ||
        prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0 || prctl(PR_SET_PDEATHSIG, SIGKILL) != 0)
        return problem_set(problem, "cannot set the worker's limits: %s", strerror(errno));

    /* The signal is sent only if the daemon dies from now on. */
    if ((uint64_t)getppid() != setup->parent)
        return problem_set(problem, "the daemon has gone");
    return true;
}

/* For a plugin that finds its libraries by $ORIGIN: see catalog/origin.h. Any other can do without
 * its folder, which may be gone by now. */
static void enter_folder(const char *plugin)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s", plugin);
    if (chdir(dirname(path)) != 0)
        errno = 0;
}

static bool leave_folder(struct problem *problem)
{
    return chdir("/") == 0 || problem_set(problem, "cannot change to /: %s", strerror(errno));
}

static bool open_plugin(const struct spoold_plugin **plugin, struct problem *problem)
{
    char path[32];
    size_t size = (size_t)snprintf(path, sizeof path, "/proc/self/fd/%d", PLUGIN_FD);
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!library) {
        const char *cause = dlerror(); /* That path would mean nothing to the user. */
        return problem_set(problem, "%s",
                           strncmp(cause, path, size) == 0 ? cause + size + strlen(": ") : cause);
    }
    *plugin = dlsym(library, "spoold_plugin");
    if (!*plugin)
        return problem_set(problem, "it has no symbol spoold_plugin; use SPOOLD_PLUGIN()");

    /* The copy, and whatever a constructor opened. */
    for (int fd = MESSAGE_FD + 1; fd < MAX_DESCRIPTORS; fd++)
        close(fd);
    return true;
}

/* The worker of a program run by root starts with every capability. */
static bool drop_capabilities(struct problem *problem)
{
    struct __user_cap_header_struct header = {.version = _LINUX_CAPABILITY_VERSION_3};
    struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3];
    if (syscall(SYS_capget, &header, sets) != 0)
        return problem_set(problem, "cannot read the capabilities: %s", strerror(errno));
    /* The service forbids capset(), and there the daemon passes nothing on. */
    if (sets[0].permitted == 0 && sets[1].permitted == 0)
        return true;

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
    if (!rehearsal)
        enter_folder(setup->path);
    return drop_capabilities(problem) && settle_time_zone(problem) &&
           crash_handler_install(problem) && limit_process(setup, problem) &&
           landlock_confine(rehearsal ? -1 : PLUGIN_FD, has_landlock, problem) &&
           filter_install(FILTER_LOADING, problem) && (rehearsal || open_plugin(plugin, problem)) &&
           leave_folder(problem) && filter_install(FILTER_SOLVING, problem);
}
