#include "worker/filter.h"

#include "base/memory.h"
#include "wire/message.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/seccomp.h>
#include <seccomp.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

struct rule {
    uint32_t action;
    int call;
    unsigned condition_count;
    struct scmp_arg_cmp conditions[2];
};

/* clang-format off */
#define ALLOW(name) {.action = SCMP_ACT_ALLOW, .call = SCMP_SYS(name)}
#define ALLOW_IF(name, count, ...) {SCMP_ACT_ALLOW, SCMP_SYS(name), count, {__VA_ARGS__}}
#define FAIL(name, error) {.action = SCMP_ACT_ERRNO(error), .call = SCMP_SYS(name)}
#define IS(argument, value) {argument, SCMP_CMP_EQ, (scmp_datum_t)(value), 0}
#define ABOVE(argument, value) {argument, SCMP_CMP_GT, (scmp_datum_t)(value), 0}
#define BITS(argument, mask, value) {argument, SCMP_CMP_MASKED_EQ, mask, value}
/* clang-format on */

static const struct rule computing[] = {
    /* The daemon's socket, the input's file, and standard output and error. */
    ALLOW(recvmsg),
    ALLOW(pread64),
    ALLOW(write),
    ALLOW(writev),

    /* malloc. glibc's qsort also asks how much memory there is. */
    ALLOW(brk),
    ALLOW(munmap),
    ALLOW(mremap),
    ALLOW_IF(mprotect, 1, BITS(2, PROT_EXEC, 0)),
    ALLOW_IF(madvise, 1, IS(2, MADV_DONTNEED)),
    ALLOW_IF(madvise, 1, IS(2, MADV_FREE)),
    ALLOW_IF(madvise, 1, IS(2, MADV_HUGEPAGE)),
    ALLOW_IF(madvise, 1, IS(2, MADV_NOHUGEPAGE)),
    ALLOW(sysinfo),
    ALLOW(getrandom),
    ALLOW(futex),

    ALLOW(clock_gettime),
    ALLOW(clock_getres),
    ALLOW(gettimeofday),
    ALLOW(time),
    ALLOW(getrusage),
    ALLOW(clock_nanosleep),
    ALLOW(nanosleep),
    ALLOW(pause),
    ALLOW(sched_yield),
    ALLOW(restart_syscall),

    /* abort and exit. */
    ALLOW(getpid),
    ALLOW(gettid),
    ALLOW(rt_sigprocmask),
    ALLOW(rt_sigreturn),
    ALLOW(exit),
    ALLOW(exit_group),

    /* stdio asks whether its stream is a terminal, and copes without an answer. */
    FAIL(ioctl, ENOTTY),
#ifdef SPOOLD_SANITIZE
    ALLOW(sigaltstack),
    ALLOW_IF(madvise, 1, IS(2, MADV_DONTDUMP)),
#endif
};

static const struct rule loading[] = {
    ALLOW_IF(openat, 1, BITS(2, O_ACCMODE | O_CREAT | O_TRUNC | O_PATH, O_RDONLY)), ALLOW(read),
    ALLOW(fstat), ALLOW(newfstatat), ALLOW_IF(close, 1, ABOVE(0, MESSAGE_FD)),
    /* Code comes from files alone, and is never writable. */
    ALLOW_IF(mmap, 1, BITS(2, PROT_EXEC, 0)),
    ALLOW_IF(mmap, 2, BITS(2, PROT_WRITE, 0), BITS(3, MAP_ANONYMOUS, 0)),
    ALLOW(readlink), /* The loader, for a search path that holds $ORIGIN. */
    ALLOW(readlinkat), ALLOW(getcwd), ALLOW(chdir), /* Out of the plugin's folder. */
    ALLOW_IF(seccomp, 2, IS(0, SECCOMP_SET_MODE_FILTER), IS(1, 0)), /* The next filter. */
};

static const struct rule solving[] = {
    ALLOW_IF(mmap, 2, BITS(2, PROT_EXEC, 0), BITS(3, MAP_ANONYMOUS, MAP_ANONYMOUS)),
    ALLOW_IF(close, 1, IS(0, MESSAGE_FD + 1)), /* The input's file: it is never another number. */
    ALLOW_IF(read, 1, IS(0, STDIN_FILENO)),
    FAIL(fstat, ENOSYS), /* stdio again, choosing the size of its buffer. */
    FAIL(newfstatat, ENOSYS),
};

static int add_rules(scmp_filter_ctx context, const struct rule *rules, size_t count)
{
    int error = 0;
    for (const struct rule *rule = rules; rule < rules + count && !error; rule++)
        error = seccomp_rule_add_array(context, rule->action, rule->call, rule->condition_count,
                                       rule->conditions);
    return error;
}

static int build(scmp_filter_ctx context, enum filter filter, pid_t self)
{
    const struct rule signals[] = {ALLOW_IF(tgkill, 1, IS(0, self)),
                                   ALLOW_IF(kill, 1, IS(0, self))};

    /* The worker sets no_new_privs itself, before Landlock, and prctl is forbidden from here on. */
    int error = seccomp_attr_set(context, SCMP_FLTATR_CTL_NNP, 0);
    if (!error)
        error = seccomp_attr_set(context, SCMP_FLTATR_API_SYSRAWRC, 1);
    if (!error)
        error = seccomp_attr_set(context, SCMP_FLTATR_ACT_BADARCH, SCMP_ACT_KILL_PROCESS);
    if (!error)
        error = add_rules(context, computing, COUNT_OF(computing));
    if (!error)
        error = add_rules(context, signals, COUNT_OF(signals));
    if (error)
        return error;
    return filter == FILTER_LOADING ? add_rules(context, loading, COUNT_OF(loading))
                                    : add_rules(context, solving, COUNT_OF(solving));
}

bool filter_install(enum filter filter, struct problem *problem)
{
    scmp_filter_ctx context = seccomp_init(SCMP_ACT_TRAP);
    int error = context ? build(context, filter, getpid()) : -ENOSYS;
    if (!error)
        error = seccomp_load(context);
    seccomp_release(context);
    if (error)
        return problem_set(problem, "seccomp does not work here: %s", strerror(-error));
    return true;
}
