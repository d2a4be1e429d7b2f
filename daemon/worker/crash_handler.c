#include "worker/crash_handler.h"

#include "base/io.h"
#include "base/memory.h"
#include "worker/supervisor.h"

#include <backtrace.h>
#include <dlfcn.h>
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

#define HANDLER_STACK ((size_t)256 << 10)
#define STACK_GUARD ((size_t)16 << 20) /* How far a large frame may reach past the stack. */
#define MAX_FRAMES 12

/* libbacktrace takes its memory from mmap, so a damaged heap does not stop it. */
struct trace {
    struct backtrace_state *state;
    const char *symbol;
    int shown;
    bool in_plugin;
};

/* At once, since the next step may crash too. */
static void note(const char *text)
{
    if (io_write(NOTES_FD, text, strlen(text)) != 0)
        errno = 0;
}

static void on_error(void *context, const char *message, int error)
{
    (void)context, (void)message, (void)error;
}

static void on_symbol(void *context, uintptr_t address, const char *name, uintptr_t start,
                      uintptr_t size)
{
    (void)address, (void)start, (void)size;
    ((struct trace *)context)->symbol = name;
}

/* Leaves out the worker's own frames, and stops at those that called the plugin. */
static int on_frame(void *context, uintptr_t address, const char *file, int line,
                    const char *function)
{
    struct trace *trace = context;
    Dl_info code, worker;
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): it was one. */
    if (!dladdr((void *)address, &code) || !dladdr("", &worker))
        return 0;
    if (code.dli_fbase == worker.dli_fbase)
        return trace->in_plugin;
    bool in_plugin = strcmp(code.dli_fname, PLUGIN_PATH) == 0;
    trace->in_plugin |= in_plugin;

    trace->symbol = function ? function : code.dli_sname;
    if (!trace->symbol)
        backtrace_syminfo(trace->state, address, on_symbol, on_error, trace);
    char place[80], text[200];
    if (file)
        snprintf(place, sizeof place, "%s:%d", basename(file), line);
    else
        snprintf(place, sizeof place, "%s+%#zx", in_plugin ? "plugin" : basename(code.dli_fname),
                 address - (uintptr_t)code.dli_fbase);
    snprintf(text, sizeof text, "%s%.80s (%s)", trace->shown > 0 ? ", from " : "",
             trace->symbol ? trace->symbol : "?", place);
    note(text);
    return ++trace->shown == MAX_FRAMES;
}

/* A plugin that does not check malloc crashes, but the user's remedy is more memory. And the stack
 * stops growing at its own limit, or sooner if the job's memory is used up. */
static enum crash classify(const siginfo_t *info)
{
    if (errno == ENOMEM && (info->si_signo == SIGSEGV || info->si_signo == SIGABRT))
        return CRASH_NO_MEMORY;
    if (info->si_signo != SIGSEGV || info->si_code != SEGV_MAPERR)
        return CRASH_PLAIN;
    /* The program's name is the topmost thing on its stack. */
    uintptr_t depth = getauxval(AT_EXECFN) - (uintptr_t)info->si_addr;
    return depth < LIMITS_STACK - PATH_MAX      ? CRASH_NO_MEMORY
           : depth < LIMITS_STACK + STACK_GUARD ? CRASH_STACK_OVERFLOW
                                                : CRASH_PLAIN;
}

static void on_crash(int signal, siginfo_t *info, void *context)
{
    (void)context;
    note((char[]){(char)classify(info), '\0'});
    if (signal == SIGSYS && info->si_code > 0) /* From the filter, and not the supervisor. */
        prctl(CALLS_EVENT, EVENT_TRAPPED, info->si_syscall);
    raise(signal); /* The default action is back, and ends the process on return. */
}

static void on_crash_with_stack(int signal, siginfo_t *info, void *context)
{
    bool no_memory = classify(info) == CRASH_NO_MEMORY;
    on_crash(signal, info, context);
    struct trace trace = {.state = backtrace_create_state(NULL, false, on_error, NULL)};
    /* The frames of this handler and of the signal are skipped. */
    if (trace.state && !no_memory)
        backtrace_full(trace.state, 2, on_frame, on_error, &trace);
}

/* What exit() would go on to run could crash, and hide the cause. */
static void on_plugin_exit(int status, void *context)
{
    (void)context;
    _exit(status);
}

bool crash_handler_install(bool may_open, struct problem *problem)
{
    static const int signals[] = {SIGSEGV, SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS};

    /* The handler needs a stack of its own when the plugin has used up the other. */
    const stack_t stack = {.ss_sp = mmap(NULL, HANDLER_STACK, PROT_READ | PROT_WRITE,
                                         MAP_PRIVATE | MAP_ANONYMOUS, -1, 0),
                           .ss_size = HANDLER_STACK};
    if (stack.ss_sp == MAP_FAILED || sigaltstack(&stack, NULL) != 0)
        return problem_set(problem, "cannot make a stack for signals: %s", strerror(errno));

    if (on_exit(on_plugin_exit, NULL) != 0)
        return problem_set(problem, "cannot register an exit handler");

    struct sigaction action = {.sa_sigaction = may_open ? on_crash_with_stack : on_crash,
                               .sa_flags = (int)(SA_SIGINFO | SA_RESETHAND | SA_ONSTACK)};
    /* Unwinding a smashed stack faults. That then ends the process, and is not reported again. */
    sigaddset(&action.sa_mask, SIGSEGV);
    sigaddset(&action.sa_mask, SIGBUS);
    for (size_t i = 0; i < COUNT_OF(signals); i++)
        if (sigaction(signals[i], &action, NULL) != 0)
            return problem_set(problem, "cannot handle signals: %s", strerror(errno));
    return true;
}
