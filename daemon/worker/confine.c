#include "worker/confine.h"

#include "base/io.h"
#include "host/limits.h"
#include "worker/usage.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/capability.h>
#include <linux/seccomp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#define MAX_DESCRIPTORS 1024

static bool limit(unsigned resource, rlim_t wanted)
{
    struct rlimit old;
    if (getrlimit(resource, &old) != 0)
        return false;
    wanted = MIN(wanted, old.rlim_max);
    return setrlimit(resource, &(struct rlimit){wanted, wanted}) == 0;
}

/* A plugin's limit is on address space, the one measure that no kind of mapping escapes. Many a
 * program reserves far more of that than it uses, so there only what is writable counts. */
static bool limit_memory(const struct confinement *confinement)
{
    if (confinement->filter == FILTER_PROGRAM)
        return limit(RLIMIT_DATA, confinement->memory);
#ifdef SPOOLD_SANITIZE
    return true; /* AddressSanitizer maps terabytes as it goes. */
#else
    char pages[64] = "";
    SCOPED_FD fd = open("/proc/self/statm", O_RDONLY | O_CLOEXEC);
    return fd >= 0 && io_read_at(fd, pages, sizeof pages - 1, 0) > 0 &&
           limit(RLIMIT_AS,
                 (rlim_t)strtoull(pages, NULL, 10) * (rlim_t)getpagesize() + confinement->memory);
#endif
}

/* The kernel counts all of a user's tasks together, so this only stops a job that forks faster than
 * its supervisor counts. */
static bool limit_tasks(void)
{
    struct sysinfo machine;
    return sysinfo(&machine) == 0 &&
           limit(RLIMIT_NPROC, (rlim_t)machine.procs + (rlim_t)4 * USAGE_MAX_TASKS);
}

/* Under root there is every capability. The service forbids capset(), and passes none on. */
static bool drop_capabilities(void)
{
    struct __user_cap_header_struct header = {.version = _LINUX_CAPABILITY_VERSION_3};
    struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3], none[sizeof sets / sizeof *sets];
    memset(none, 0, sizeof none);
    return syscall(SYS_capget, &header, sets) == 0 &&
           ((sets[0].permitted | sets[1].permitted) == 0 ||
            syscall(SYS_capset, &header, none) == 0);
}

static int fail(struct problem *problem, const char *what)
{
    problem_set(problem, "%s: %s", what, strerror(errno));
    return -1;
}

int confine(const struct confinement *confinement, struct problem *problem)
{
    if (!limit_memory(confinement) || !limit_tasks() || !limit(RLIMIT_STACK, LIMITS_STACK) ||
        !limit(RLIMIT_FSIZE, confinement->disk) || !limit(RLIMIT_CORE, 0) ||
        prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0 || !limit(RLIMIT_NOFILE, MAX_DESCRIPTORS))
        return fail(problem, "cannot set the solver's limits");
    if (!drop_capabilities())
        return fail(problem, "cannot drop the capabilities");
    if (confinement->ruleset >= 0 &&
        syscall(SYS_landlock_restrict_self, confinement->ruleset, 0) != 0)
        return fail(problem, "Landlock failed");
    enum filter filter = confinement->ruleset < 0 ? FILTER_NO_LANDLOCK : confinement->filter;
    long listener = syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_NEW_LISTENER,
                            &filters[filter]);
    return listener < 0 ? fail(problem, "seccomp does not work here") : (int)listener;
}
