/* Which system calls a solver may make. The build runs this program, which writes the table as
 * compiled seccomp filters, so that no worker spends time on that.
 *
 * Landlock decides what may be opened, made and removed. It does not see modes, times, truncation
 * or signals, and a filter does not see paths or process groups, so those calls are put to the
 * supervisor: see calls.c. */
#include "base/memory.h"
#include "worker/filter.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <seccomp.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

#define ALLOW SCMP_ACT_ALLOW
#define ASK SCMP_ACT_NOTIFY
#define FORBID SCMP_ACT_TRAP /* Unlike ASK, it outranks an error from the service's own filter. */
#define FAIL SCMP_ACT_ERRNO
#define PRETEND SCMP_ACT_ERRNO(0)

/* What is not in the table ends a plugin's job, with the call's name. A program is told that the
 * kernel lacks it. */
static const uint32_t otherwise[FILTER_COUNT] = {ASK, FAIL(ENOSYS), ASK};

/* The rows of one call must not overlap. A call that this processor lacks is skipped. */
struct rule {
    uint32_t actions[FILTER_COUNT]; /* The third, if it is left out, is the first. */
    const char *calls;
    struct scmp_arg_cmp conditions[2];
};

/* clang-format off */
#define BOTH(action) {action, action}
#define ALWAYS {{0}}
#define BITS(argument, mask, value) {argument, SCMP_CMP_MASKED_EQ, mask, value}
#define IS(argument, value) BITS(argument, UINT32_MAX, (uint32_t)(value))
#define WHEN(argument, value) {IS(argument, value)}

#define UNNAMED (O_TMPFILE & ~O_DIRECTORY)
#define OPENING(actions, mask, flags) \
    {actions, "open", {BITS(1, mask, flags)}}, {actions, "openat", {BITS(2, mask, flags)}}
/* A plugin's supervisor starts to watch when it hears of one of these. */
#define WATCHED {ASK, ALLOW}
#define WITH_LANDLOCK {ALLOW, ALLOW, ASK}

#define WRITABLE_CODE (PROT_WRITE | PROT_EXEC)

static const struct rule rules[] = {
    /* Descriptors that it has. */
    {BOTH(ALLOW), "read readv pread64 preadv preadv2 write writev pwrite64 pwritev pwritev2 lseek "
                  "sendfile splice tee copy_file_range ftruncate fsync fdatasync fadvise64 "
                  "readahead flock getdents getdents64 close close_range dup dup2 dup3 pipe pipe2 "
                  "poll ppoll select pselect6 epoll_create epoll_create1 epoll_ctl epoll_wait "
                  "epoll_pwait epoll_pwait2 eventfd eventfd2 recvfrom recvmsg sendto sendmsg "
                  "getsockname getpeername getsockopt sync_file_range", ALWAYS},
    /* Not F_SETOWN, F_SETLEASE or F_NOTIFY, which signal or hold up other processes. */
    {BOTH(ALLOW), "fcntl", {BITS(1, UINT32_MAX & ~7U, F_DUPFD)}}, /* up to F_SETLKW */
    {BOTH(ALLOW), "fcntl", {BITS(1, UINT32_MAX & ~3U, F_OFD_GETLK)}}, /* up to F_OFD_SETLKW */
    {BOTH(ALLOW), "fcntl", WHEN(1, F_DUPFD_CLOEXEC)},
    {BOTH(ALLOW), "fcntl", WHEN(1, F_GETPIPE_SZ)},
    {BOTH(ALLOW), "ioctl", WHEN(1, FIONREAD)},
    {BOTH(ALLOW), "ioctl", WHEN(1, FIONBIO)},
    {BOTH(ALLOW), "ioctl", WHEN(1, FIOCLEX)},
    {BOTH(ALLOW), "ioctl", WHEN(1, FIONCLEX)},
    {BOTH(FAIL(ENOTTY)), "ioctl", WHEN(1, TCGETS)},

    /* Paths. Landlock asks for no right to write before O_TRUNC, unless the file is opened so. */
    {BOTH(ALLOW), "stat lstat fstat newfstatat statx statfs fstatfs access faccessat faccessat2 "
                  "readlink readlinkat getcwd chdir fchdir umask", ALWAYS},
    OPENING(WITH_LANDLOCK, O_ACCMODE | O_CREAT | O_TRUNC | UNNAMED, O_RDONLY),
    OPENING(WATCHED, O_ACCMODE | O_CREAT | O_TRUNC | UNNAMED, O_RDONLY | O_CREAT),
    OPENING(WATCHED, O_ACCMODE | UNNAMED, O_WRONLY),
    OPENING(WATCHED, O_ACCMODE | UNNAMED, O_RDWR),
    OPENING(BOTH(FAIL(EACCES)), O_ACCMODE | O_TRUNC | UNNAMED, O_RDONLY | O_TRUNC),
    OPENING(BOTH(FAIL(EACCES)), O_ACCMODE | UNNAMED, O_ACCMODE),
    OPENING(BOTH(ASK), UNNAMED, UNNAMED),
    {WATCHED, FILTER_WRITING_CALLS " memfd_create", ALWAYS},
    {BOTH(ASK), FILTER_CHANGING_CALLS, ALWAYS},
    /* fallocate takes disk past the limit on a file's size. */
    {BOTH(FAIL(EOPNOTSUPP)), "fallocate getxattr lgetxattr fgetxattr listxattr llistxattr "
                             "flistxattr setxattr lsetxattr fsetxattr removexattr lremovexattr "
                             "fremovexattr", ALWAYS},

    /* Memory. A plugin's code comes from files. */
    {BOTH(ALLOW), "brk munmap mremap msync mincore madvise mlock mlock2 munlock membarrier "
                  "munlockall get_mempolicy", ALWAYS},
    {BOTH(ALLOW), "mmap mprotect", {BITS(2, PROT_EXEC, 0)}},
    {BOTH(ALLOW), "mmap", {BITS(2, WRITABLE_CODE, PROT_EXEC), BITS(3, MAP_ANONYMOUS, 0)}},
    {{FAIL(EPERM), ALLOW}, "mmap",
     {BITS(2, WRITABLE_CODE, PROT_EXEC), BITS(3, MAP_ANONYMOUS, MAP_ANONYMOUS)}},
    {{FAIL(EPERM), ALLOW}, "mmap", {BITS(2, WRITABLE_CODE, WRITABLE_CODE)}},
    {{FAIL(EPERM), ALLOW}, "mprotect", {BITS(2, PROT_EXEC, PROT_EXEC)}},

    /* Time, and facts about itself and the machine. */
    {BOTH(ALLOW), "clock_gettime clock_getres gettimeofday time times clock_nanosleep nanosleep "
                  "pause alarm getitimer setitimer timer_create timer_settime timer_gettime "
                  "timer_getoverrun timer_delete timerfd_create timerfd_settime timerfd_gettime "
                  "getrusage getrlimit setrlimit getpriority getrandom sysinfo uname getcpu getpid "
                  "gettid getppid getpgid getpgrp getsid getuid geteuid getresuid getgid getegid "
                  "getresgid getgroups capget sched_yield sched_getaffinity sched_getparam "
                  "sched_getscheduler sched_getattr sched_rr_get_interval sched_get_priority_min "
                  "sched_get_priority_max ioprio_get", ALWAYS},
    {BOTH(ALLOW), "prlimit64 sched_setaffinity", WHEN(0, 0)},
    {BOTH(ALLOW), "prctl", WHEN(0, PR_SET_NAME)},
    {BOTH(ALLOW), "prctl", WHEN(0, PR_GET_NAME)},
    /* With no capability, these can only set an id to what it is. make does that, by posix_spawn
     * and setresuid. The service's filter refuses that call, and PRETEND outranks its error. */
    {BOTH(ALLOW), "setuid setgid setreuid setregid setresgid", ALWAYS},
    {BOTH(PRETEND), "setresuid", ALWAYS},

    /* Threads and processes. clone3 hides its flags from a filter; glibc then uses clone. */
    {BOTH(ALLOW), "futex set_robust_list set_tid_address rseq arch_prctl wait4 waitid exit "
                  "exit_group restart_syscall", ALWAYS},
    {WATCHED, "clone", {BITS(0, FILTER_FOREIGN_CLONE, 0)}},
    {{ASK, ALLOW}, "fork vfork execve execveat", ALWAYS},
    {BOTH(FAIL(ENOSYS)), "clone3", ALWAYS},
    /* A job is its process group, so nothing leaves that. */
    {BOTH(PRETEND), "setpgid setsid", ALWAYS},
    {BOTH(FAIL(EPERM)), "setpriority ioprio_set sched_setscheduler sched_setparam sched_setattr "
                        "mbind set_mempolicy mlockall", ALWAYS},

    {BOTH(ALLOW), "rt_sigaction rt_sigprocmask rt_sigpending rt_sigsuspend rt_sigtimedwait "
                  "rt_sigreturn sigaltstack signalfd signalfd4", ALWAYS},
    {BOTH(ASK), "kill tkill tgkill rt_sigqueueinfo rt_tgsigqueueinfo", ALWAYS},

    /* libc tries local sockets to look a user up. A pair of datagram sockets could send anywhere. */
    {BOTH(FAIL(EACCES)), "socket", WHEN(0, AF_UNIX)},
    {BOTH(FAIL(EACCES)), "socket", WHEN(0, AF_NETLINK)},
    {{FORBID, FAIL(EACCES)}, "socket", WHEN(0, AF_INET)},
    {{FORBID, FAIL(EACCES)}, "socket", WHEN(0, AF_INET6)},
    {BOTH(ALLOW), "socketpair", {IS(0, AF_UNIX), BITS(1, 0xf, SOCK_STREAM)}},
    {BOTH(ALLOW), "socketpair", {IS(0, AF_UNIX), BITS(1, 0xf, SOCK_SEQPACKET)}},
    {{FAIL(EPERM), ALLOW}, "shutdown setsockopt", ALWAYS},

    /* Libraries try these, and do without. */
    {BOTH(FAIL(ENOSYS)), "inotify_init inotify_init1 shmget semget msgget keyctl pkey_alloc "
                         "io_setup name_to_handle_at move_pages sync syncfs", ALWAYS},
};
/* clang-format on */

static int add_rule(scmp_filter_ctx context, uint32_t action, const struct rule *rule)
{
    unsigned count = (unsigned)(rule->conditions[0].op != 0) + (rule->conditions[1].op != 0);
    char *calls = memory_string(rule->calls);
    int error = 0;
    for (char *rest = calls, *name; !error && (name = strsep(&rest, " "));) {
        int call = seccomp_syscall_resolve_name(name);
        error = seccomp_rule_add_array(context, action, call, count, rule->conditions);
    }
    free(calls);
    return error;
}

static int compile(enum filter filter, FILE *code)
{
    scmp_filter_ctx context = memory_checked(seccomp_init(otherwise[filter]));
    int error = seccomp_attr_set(context, SCMP_FLTATR_ACT_BADARCH, SCMP_ACT_KILL_PROCESS);
    if (!error)
        error = seccomp_attr_set(context, SCMP_FLTATR_CTL_OPTIMIZE, 2); /* A binary search. */
    for (const struct rule *rule = rules; rule < rules + COUNT_OF(rules) && !error; rule++) {
        uint32_t action = rule->actions[rule->actions[filter] ? filter : FILTER_PLUGIN];
        if (action != otherwise[filter])
            error = add_rule(context, action, rule);
    }
    if (!error)
        error = seccomp_export_bpf(context, fileno(code));
    seccomp_release(context);
    return error;
}

int main(int argc, char **argv)
{
    if (argc != 2 || !freopen(argv[1], "w", stdout))
        return 2;
    /* The kernel that builds need not be one that runs. */
    int error = seccomp_api_set(5);
    puts("#include \"worker/filter.h\"\nconst struct sock_fprog filters[FILTER_COUNT] = {");
    for (enum filter filter = 0; filter < FILTER_COUNT && !error; filter++) {
        FILE *code = memory_checked(tmpfile());
        error = compile(filter, code);
        rewind(code);
        size_t length = 0;
        puts("{.filter = (struct sock_filter[]){");
        for (struct sock_filter step; fread(&step, sizeof step, 1, code) == 1; length++)
            printf("{%u, %u, %u, %u},\n", step.code, step.jt, step.jf, step.k);
        printf("}, .len = %zu},\n", length);
        fclose(code);
    }
    puts("};");
    if (error)
        fprintf(stderr, "cannot compile the filters: %s\n", strerror(-error));
    return error || fflush(stdout) != 0;
}
