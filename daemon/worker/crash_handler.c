#include "worker/crash_handler.h"

#include "base/io.h"
#include "base/memory.h"
#include "wire/message.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <unistd.h>

#define HANDLER_STACK ((size_t)64 << 10)
#define STACK_GUARD ((size_t)16 << 20) /* How far a large frame may reach past the stack. */

/* The buffer has its room from the start, so nothing here allocates. */
static _Noreturn void say_and_exit(enum message_type type, const uint64_t *number)
{
    char room[MESSAGE_HEADER_SIZE + FIELD_NUMBER_SIZE];
    struct buffer words = {.data = room, .capacity = sizeof room};
    message_put_header(&words, (struct message_header){type, 0, number ? FIELD_NUMBER_SIZE : 0});
    if (number)
        field_put_number(&words, *number);
    _exit(io_write(MESSAGE_FD, words.data, words.size) ? 2 : 1);
}

static void on_forbidden_call(int signal, siginfo_t *info, void *context)
{
    (void)signal, (void)context;
    say_and_exit(MESSAGE_FORBIDDEN, &(uint64_t){(uint32_t)info->si_syscall});
}

/* The stack stops growing at its own limit, or sooner if the job's memory is used up. */
static void report_stack_fault(const void *address)
{
    /* The program's name is the topmost thing on its stack. */
    uintptr_t depth = getauxval(AT_EXECFN) - (uintptr_t)address;
    if (depth < LIMITS_STACK - PATH_MAX)
        say_and_exit(MESSAGE_STARVED, NULL);
    if (depth < LIMITS_STACK + STACK_GUARD)
        say_and_exit(MESSAGE_OVERFLOWED, NULL);
}

/* A plugin that does not check malloc crashes, but the user's remedy is more memory. */
static void on_crash(int signal, siginfo_t *info, void *context)
{
    (void)context;
    if (errno == ENOMEM)
        say_and_exit(MESSAGE_STARVED, NULL);
    if (signal == SIGSEGV && info->si_code == SEGV_MAPERR)
        report_stack_fault(info->si_addr);
    raise(signal); /* The default action is back, and ends the process on return. */
}

/* Of what exit() would go on to run, some makes forbidden calls, and would hide the cause. */
static void on_plugin_exit(int status, void *context)
{
    (void)context;
    _exit(status);
}

bool crash_handler_install(struct problem *problem)
{
    static const struct {
        int signal;
        void (*handler)(int, siginfo_t *, void *);
    } handlers[] = {{SIGSYS, on_forbidden_call}, {SIGSEGV, on_crash}, {SIGABRT, on_crash}};

    /* The handlers need a stack of their own when the plugin has used up the other. */
    const stack_t stack = {.ss_sp = mmap(NULL, HANDLER_STACK, PROT_READ | PROT_WRITE,
                                         MAP_PRIVATE | MAP_ANONYMOUS, -1, 0),
                           .ss_size = HANDLER_STACK};
    if (stack.ss_sp == MAP_FAILED || sigaltstack(&stack, NULL) != 0)
        return problem_set(problem, "cannot make a stack for signals: %s", strerror(errno));

    if (on_exit(on_plugin_exit, NULL) != 0)
        return problem_set(problem, "cannot register an exit handler");

    /* A sanitizer's handlers for these would make forbidden calls, and hide the cause. */
    signal(SIGFPE, SIG_DFL);
    signal(SIGBUS, SIG_DFL);

    for (size_t i = 0; i < COUNT_OF(handlers); i++) {
        const struct sigaction action = {.sa_sigaction = handlers[i].handler,
                                         .sa_flags = (int)(SA_SIGINFO | SA_RESETHAND | SA_ONSTACK)};
        if (sigaction(handlers[i].signal, &action, NULL) != 0)
            return problem_set(problem, "cannot handle signals: %s", strerror(errno));
    }
    return true;
}
