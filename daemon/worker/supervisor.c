#include "worker/supervisor.h"

#include "base/io.h"
#include "base/memory.h"
#include "wire/socket.h"
#include "worker/landlock.h"
#include "worker/usage.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define CHECK_INTERVAL 50  /* ms, at least, */
#define CHECK_SHARE 20     /* and this many times as long as a check took. */
#define STACK_TIMEOUT 2000 /* ms for a plugin to give its stack, after a forbidden call */

static uint64_t now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (uint64_t)time.tv_sec * 1000 + (uint64_t)time.tv_nsec / 1000000;
}

/* Until it is waited for, the child keeps its id from being given to another group. */
static void end_group(struct supervisor *supervisor)
{
    pid_t leader = supervisor->calls.leader;
    if (leader <= 0)
        return;
    kill(-leader, SIGKILL);
    kill(leader, SIGKILL); /* It may not have made its group yet. */
    int status;
    for (pid_t pid; (pid = waitpid(-1, &status, __WALL)) > 0;)
        if (pid == leader)
            supervisor->status = status;
    supervisor->calls.leader = 0;
    io_close(&supervisor->calls.listener);
}

static void clean_up(struct supervisor *supervisor)
{
    end_group(supervisor);
    scratch_close(&supervisor->scratch);
}

void supervisor_quit(struct supervisor *supervisor, enum verdict verdict, const char *format, ...)
{
    SCOPED_BUFFER(report);
    va_list arguments;
    va_start(arguments, format);
    buffer_add(&report, "", 1);
    buffer_vformat(&report, format, arguments);
    va_end(arguments);
    buffer_format(&report, "%c%s", '\0', supervisor->note);
    for (char *end; (end = memchr(report.data, '\n', report.size));)
        *end = ' '; /* Whole lines are taken for the plugin's. */

    clean_up(supervisor);
    _exit(io_write(STDERR_FILENO, report.data, report.size) ? 2 : MESSAGE_EXIT_BASE + (int)verdict);
}

static _Noreturn void quit_for_shortage(struct supervisor *supervisor)
{
    supervisor_quit(supervisor, VERDICT_POSTPONED, "cannot start a process: %s", strerror(errno));
}

/* Stopping is the daemon's decision: a `pkill spoold` must not fail the running jobs. */
static void set_signals(sighandler_t stopping, sighandler_t writing)
{
    signal(SIGTERM, stopping);
    signal(SIGINT, stopping);
    signal(SIGHUP, stopping);
    signal(SIGPIPE, writing);
    signal(SIGXFSZ, writing);
}

static void update_rules(struct supervisor *supervisor)
{
    const struct setup *setup = supervisor->setup;
    struct confinement *confinement = &supervisor->confinement;
    uint64_t version = landlock_version(&supervisor->readable);
    if (confinement->ruleset >= 0 && version == supervisor->version)
        return;
    supervisor->version = version;
    io_close(&confinement->ruleset);
    bool plugin = confinement->filter == FILTER_PLUGIN;
    struct problem problem = {"this kernel has no Landlock, and no program runs without it"};
    if (!landlock_prepare(&confinement->ruleset, plugin && setup->path[0] ? PLUGIN_FD : -1,
                          &supervisor->readable, &setup->hidden, &supervisor->scratch, &problem) ||
        (!plugin && confinement->ruleset < 0))
        supervisor_quit(supervisor, VERDICT_REFUSED, "%s", problem.text);
}

void supervisor_open(struct supervisor *supervisor, const struct setup *setup, enum filter filter,
                     const struct words *readable)
{
    *supervisor = (struct supervisor){
        .setup = setup,
        .readable = *readable,
        .confinement = {filter, -1, setup->memory,
                        setup->memory + setup->max_input + setup->max_output},
    };
    set_signals(SIG_IGN, SIG_IGN);
    scratch_open(&supervisor->scratch, setup->temporary, filter == FILTER_PROGRAM);

    sigset_t sigchld;
    sigemptyset(&sigchld);
    sigaddset(&sigchld, SIGCHLD);
    sigprocmask(SIG_SETMASK, &sigchld, NULL);
    if ((supervisor->sigchld = signalfd(-1, &sigchld, SFD_NONBLOCK | SFD_CLOEXEC)) < 0 ||
        pipe2(supervisor->death_pipe, O_CLOEXEC) != 0 || prctl(PR_SET_CHILD_SUBREAPER, 1) != 0)
        quit_for_shortage(supervisor);
    update_rules(supervisor);
}

/* Only the supervisor holds this pipe. However it dies, the end that closes first has the kernel
 * signal the other's owner, which is the child's group. */
static bool tie_to_supervisor(const int death_pipe[static 2])
{
    for (int end = 0; end < 2; end++)
        if (fcntl(death_pipe[end], F_SETOWN, -getpid()) != 0 ||
            fcntl(death_pipe[end], F_SETSIG, SIGKILL) != 0 ||
            fcntl(death_pipe[end], F_SETFL, O_ASYNC) != 0)
            return false;
    return true;
}

/* Its first message has the listener, or else says what failed. */
static void become_child(const struct supervisor *supervisor, const int standard[static 3],
                         int notes)
{
    set_signals(supervisor->confinement.filter == FILTER_PLUGIN ? SIG_IGN : SIG_DFL, SIG_DFL);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);

    struct problem problem = {"."};
    int listener = -1;
    if (setsid() < 0 || !tie_to_supervisor(supervisor->death_pipe))
        problem_set(&problem, "cannot make a process group: %s", strerror(errno));
    else
        listener = confine(&supervisor->confinement, &problem);
    if (socket_send(notes, problem.text, strlen(problem.text), listener, 0) < 0 || listener < 0)
        _exit(2);

    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        dup2(standard[fd], fd);
    dup3(notes, NOTES_FD, O_CLOEXEC);
    closefrom(NOTES_FD + 1);
}

bool supervisor_fork(struct supervisor *supervisor, const int standard[static 3])
{
    if (supervisor->confinement.ruleset >= 0)
        update_rules(supervisor);
    int notes[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, notes) != 0)
        quit_for_shortage(supervisor);
    pid_t child = fork();
    if (child < 0)
        quit_for_shortage(supervisor);
    if (child == 0) {
        become_child(supervisor, standard, notes[1]);
        return true;
    }
    close(notes[1]);

    bool program = supervisor->confinement.filter == FILTER_PROGRAM;
    supervisor->calls = (struct calls){.listener = -1,
                                       .leader = child,
                                       .scratch = &supervisor->scratch,
                                       .program = program,
                                       .has_landlock = supervisor->confinement.ruleset >= 0};
    supervisor->notes = notes[0];
    supervisor->next_check = program ? now() + CHECK_INTERVAL : 0;
    supervisor->over_memory = false;
    supervisor->verdict = VERDICT_SOLVED;

    struct problem problem = {""};
    socket_receive(notes[0], problem.text, sizeof problem.text - 1, &supervisor->calls.listener, 0);
    if (supervisor->calls.listener < 0 && strlen(problem.text) > 1)
        supervisor_quit(supervisor, VERDICT_REFUSED, "%s", problem.text);
    if (supervisor->calls.listener < 0)
        supervisor_quit(supervisor, VERDICT_POSTPONED, "a new process was lost as it started");
    return false;
}

static void blame_scratch(struct supervisor *supervisor)
{
    supervisor->verdict = VERDICT_CRASHED;
    diagnostic_set(&supervisor->diagnostic,
                   "scratch folder too large: the limit is %s, in %d files and %d levels; the "
                   "settings 'memory', 'max_input' and 'max_output' add up to that size",
                   quantity_show(QUANTITY_SIZE, (int64_t)supervisor->confinement.disk).text,
                   SCRATCH_MAX_FILES, SCRATCH_MAX_DEPTH);
}

static void check_usage(struct supervisor *supervisor)
{
    struct calls *calls = &supervisor->calls;
    uint64_t started = now(), disk = supervisor->confinement.disk;
    struct usage usage = usage_of_group(calls->leader);
    struct scratch_usage scratch = scratch_measure(&supervisor->scratch);

    /* Between its fork and its exec a child seems to double its parent's memory, so once is not
     * enough. A plugin and its job are each held to the sum of the three limits by the kernel. */
    bool over_memory = usage.memory > (calls->program ? supervisor->setup->memory : 2 * disk);
    if (usage.tasks > USAGE_MAX_TASKS) {
        supervisor->verdict = VERDICT_CRASHED;
        diagnostic_set(&supervisor->diagnostic, "too many processes and threads: the limit is %d",
                       USAGE_MAX_TASKS);
    } else if (over_memory && supervisor->over_memory) {
        supervisor->verdict = VERDICT_NO_MEMORY;
    } else if (scratch.files > SCRATCH_MAX_FILES || scratch.size + usage.unlinked_size > disk) {
        blame_scratch(supervisor);
    }
    supervisor->over_memory = over_memory;

    /* An idle plugin is one task, and has one such file: its own copy. */
    bool active = calls->program || calls->grew || usage.tasks > 1 || usage.unlinked_files > 1 ||
                  scratch.files > 0;
    calls->grew = false;
    supervisor->next_check =
        active ? now() + MAX(CHECK_INTERVAL, CHECK_SHARE * (now() - started)) : 0;
}

/* Waits for orphans that have ended, and returns whether the child has. */
static bool child_has_ended(const struct supervisor *supervisor)
{
    struct signalfd_siginfo pending;
    if (read(supervisor->sigchld, &pending, sizeof pending) < 0)
        return false;
    for (;;) {
        siginfo_t ended = {0};
        waitid(P_ALL, 0, &ended, WEXITED | WNOHANG | WNOWAIT | __WALL);
        if (ended.si_pid == 0 || ended.si_pid == supervisor->calls.leader)
            return ended.si_pid != 0;
        waitpid(ended.si_pid, NULL, __WALL);
    }
}

static void answer_call(struct supervisor *supervisor)
{
    struct calls *calls = &supervisor->calls;
    bool forbidden = calls->forbidden[0];
    calls_answer(calls);
    if (calls->error)
        supervisor_quit(supervisor, VERDICT_POSTPONED, "cannot %s: %s", calls->failed_to,
                        strerror(calls->error));
    if (calls->forbidden[0] && !forbidden)
        supervisor->next_check = now() + STACK_TIMEOUT;
    else if (calls->grew && !supervisor->next_check)
        supervisor->next_check = now() + CHECK_INTERVAL;
}

bool supervisor_wait(struct supervisor *supervisor, struct pollfd *pipes, size_t count)
{
    enum { DAEMON, CALLS, CHILDREN, PIPES };
    struct pollfd events[PIPES + SUPERVISOR_MAX_PIPES] = {
        [DAEMON] = {.fd = MESSAGE_FD},
        [CALLS] = {.fd = supervisor->calls.listener, .events = POLLIN},
        [CHILDREN] = {.fd = supervisor->sigchld, .events = POLLIN},
    };
    for (size_t i = 0; i < count; i++)
        events[PIPES + i] = pipes[i];
    uint64_t time = now(), due = MAX(supervisor->next_check, time);
    poll(events, PIPES + count, supervisor->next_check ? (int)(due - time) : -1);
    for (size_t i = 0; i < count; i++)
        pipes[i].revents = events[PIPES + i].revents;

    if (events[DAEMON].revents)
        supervisor_quit(supervisor, VERDICT_POSTPONED, "the daemon has hung up");
    if (events[CALLS].revents & POLLIN)
        answer_call(supervisor);
    else if (events[CALLS].revents)
        io_close(&supervisor->calls.listener); /* Its last user is ending. */
    if (supervisor->calls.job_died || (events[CHILDREN].revents && child_has_ended(supervisor)))
        return false;
    if (supervisor->next_check && now() >= supervisor->next_check) {
        if (supervisor->calls.forbidden[0])
            return false;
        check_usage(supervisor);
    }
    return supervisor->verdict == VERDICT_SOLVED;
}

void supervisor_reap(struct supervisor *supervisor)
{
    const struct calls *calls = &supervisor->calls;
    end_group(supervisor);
    if (calls->job_died)
        supervisor->status = calls->job_status;

    size_t size = 0, room = sizeof supervisor->note - 1;
    for (ssize_t count; size < room && (count = recv(supervisor->notes, supervisor->note + size,
                                                     room - size, MSG_DONTWAIT)) > 0;)
        size += (size_t)count;
    supervisor->note[size] = '\0';
    io_close(&supervisor->notes);

    int signal = WIFSIGNALED(supervisor->status) ? WTERMSIG(supervisor->status) : 0;
    if (supervisor->verdict != VERDICT_SOLVED)
        return;
    if (calls->forbidden[0]) {
        supervisor->verdict = VERDICT_FORBIDDEN;
        diagnostic_set(&supervisor->diagnostic, "forbidden system call: %s", calls->forbidden);
    } else if (signal == SIGXFSZ) {
        struct rlimit own;
        if (getrlimit(RLIMIT_FSIZE, &own) == 0 && own.rlim_max < supervisor->confinement.disk)
            supervisor_quit(supervisor, VERDICT_POSTPONED, "cannot write: %s", strerror(EFBIG));
        blame_scratch(supervisor);
    } else if (signal == SIGKILL) {
        clean_up(supervisor);
        raise(SIGKILL); /* The daemon gives the job of a worker that was killed a second try. */
    }
}
