#include "worker/calls.h"

#include "worker/filter.h"
#include "worker/proxy.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sched.h>
#include <seccomp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

/* An answer is what the call returns, a negative errno, or one of these. To continue is safe only
 * when the decision rests on arguments in registers, which the caller cannot change meanwhile. */
enum { CONTINUE = INT_MIN, FORBID, NO_ANSWER };

/* From here on the numbers are the same on every processor, and libraries expect ENOSYS. */
#define FIRST_NEW_CALL 424

static int postpone(struct calls *calls, const char *failed_to, int error)
{
    calls->failed_to = failed_to;
    calls->error = error > 0 ? error : EIO;
    return NO_ANSWER;
}

static void note_forbidden(struct calls *calls, int number)
{
    char *name = seccomp_syscall_resolve_num_arch(SCMP_ARCH_NATIVE, number);
    if (!calls->forbidden[0])
        snprintf(calls->forbidden, sizeof calls->forbidden, "%s (%d)", name ? name : "unknown",
                 number);
    free(name);
}

static int handle_event(struct calls *calls, enum event event, int value)
{
    bool failed = event == EVENT_JOB_DIED || (event == EVENT_JOB_ENDED && value);
    if (failed && calls->wrote && scratch_disk_full(calls->scratch))
        return postpone(calls, "write in the scratch folder", ENOSPC);
    switch (event) {
    case EVENT_LOADED:
        calls->forks = calls->loaded ? calls->forks : value;
        calls->loaded = true;
        return 0;
    case EVENT_JOB_ENDED:
        if (calls->wrote && !scratch_clear(calls->scratch))
            return postpone(calls, "empty the scratch folder", errno);
        calls->wrote = false;
        return 0;
    case EVENT_JOB_DIED:
        calls->job_died = true;
        calls->job_status = value;
        return NO_ANSWER;
    case EVENT_NO_FORK:
        return postpone(calls, "start a process", value);
    case EVENT_TRAPPED:
        note_forbidden(calls, value);
        return 0;
    }
    return -EINVAL;
}

static bool is_zygote(const struct calls *calls, const struct seccomp_notif *call)
{
    return calls->forks && (pid_t)call->pid == calls->leader;
}

/* The first argument of each call that signals is a process, a thread or a group. */
static int answer_signal(const struct calls *calls, const struct seccomp_notif *call)
{
    pid_t target = (pid_t)call->data.args[0];
    pid_t group = target > 0 ? getpgid(target) : 0;
    if (group < 0)
        return -ESRCH;
    /* Any but the leader that signals its own group, as timeout(1) does, believes that setpgid()
     * has given it one. */
    if (group == calls->leader || target == -calls->leader ||
        (target == 0 && (pid_t)call->pid == calls->leader))
        return CONTINUE;
    return calls->program ? -EPERM : FORBID;
}

/* Landlock then decides whether the file may be made. */
static int answer_writing(struct calls *calls)
{
    if (!calls->has_landlock)
        return FORBID;
    if (calls->scratch->root < 0)
        return postpone(calls, "make a scratch folder", -calls->scratch->root);
    calls->grew = calls->wrote = true;
    return CONTINUE;
}

static int answer_open(struct calls *calls, const struct seccomp_notif *call, int flags)
{
    /* Only a kernel without Landlock asks about reading. */
    if (!(flags & (O_ACCMODE | O_CREAT | O_TRUNC)))
        return calls->loaded ? FORBID : CONTINUE;
    int answer = answer_writing(calls);
    if (answer == CONTINUE && (flags & O_TMPFILE) == O_TMPFILE)
        return proxy_open_unnamed(calls->listener, call, flags, calls->scratch);
    return answer;
}

static bool is_among(const char *name, const char *names)
{
    char word[64];
    snprintf(word, sizeof word, " %s ", name);
    return strstr(names, word) != NULL;
}

/* By name, since not every processor has every call. */
static int decide(struct calls *calls, const struct seccomp_notif *call, const char *name)
{
    const __u64 *arguments = call->data.args;
    if (is_among(name, " kill tkill tgkill rt_sigqueueinfo rt_tgsigqueueinfo "))
        return answer_signal(calls, call);
    if (is_among(name, " " FILTER_CHANGING_CALLS " ")) {
        calls->wrote = true;
        return proxy_change(call, calls->scratch);
    }
    if (is_among(name, " open openat "))
        return answer_open(calls, call, (int)arguments[call->data.nr == SYS_openat ? 2 : 1]);
    if (is_among(name, " " FILTER_WRITING_CALLS " "))
        return answer_writing(calls);
    if (call->data.nr == SYS_memfd_create ||
        (call->data.nr == SYS_clone && !(arguments[0] & FILTER_FOREIGN_CLONE) &&
         ((arguments[0] & CLONE_THREAD) || is_zygote(calls, call)))) {
        calls->grew = true;
        return CONTINUE;
    }
    if (call->data.nr == SYS_prctl && arguments[0] == CALLS_EVENT &&
        (arguments[1] == EVENT_TRAPPED || is_zygote(calls, call) ||
         (arguments[1] == EVENT_LOADED && (pid_t)call->pid == calls->leader)))
        return handle_event(calls, (enum event)arguments[1], (int)arguments[2]);

    /* These do many things, and their callers expect that some are not on offer. */
    if (is_among(name, " prctl fcntl "))
        return -EINVAL;
    if (is_among(name, " prlimit64 sched_setaffinity "))
        return -EPERM;
    if (call->data.nr == SYS_ioctl)
        return -ENOTTY;
    return call->data.nr >= FIRST_NEW_CALL ? -ENOSYS : FORBID;
}

void calls_answer(struct calls *calls)
{
    struct seccomp_notif call = {0};
    if (ioctl(calls->listener, SECCOMP_IOCTL_NOTIF_RECV, &call) != 0)
        return; /* A signal has interrupted the caller. */
    char *name = seccomp_syscall_resolve_num_arch(SCMP_ARCH_NATIVE, call.data.nr);
    int answer = decide(calls, &call, name ? name : "unknown");
    if (answer == FORBID && !calls->forbidden[0]) {
        note_forbidden(calls, call.data.nr);
        syscall(SYS_tkill, call.pid, SIGSYS);
        /* glibc blocks signals around clone, so this one arrives only once the call has failed. */
        if (call.data.nr == SYS_clone)
            answer = -EPERM;
    }
    free(name);
    if (answer == FORBID || answer == NO_ANSWER)
        return;

    struct seccomp_notif_resp response = {.id = call.id};
    if (answer == CONTINUE)
        response.flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE;
    else if (answer < 0)
        response.error = answer;
    else
        response.val = answer;
    ioctl(calls->listener, SECCOMP_IOCTL_NOTIF_SEND, &response);
}
