#include "worker/last_words.h"

#include "base/io.h"
#include "base/memory.h"
#include "wire/message.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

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

/* A plugin that does not check malloc crashes, but the user's remedy is more memory. */
static void on_crash(int signal, siginfo_t *info, void *context)
{
    (void)info, (void)context;
    if (errno == ENOMEM)
        say_and_exit(MESSAGE_STARVED, NULL);
    raise(signal); /* The default action is back, and ends the process on return. */
}

bool last_words_prepare(struct problem *problem)
{
    static const struct {
        int signal;
        void (*handler)(int, siginfo_t *, void *);
    } handlers[] = {{SIGSYS, on_forbidden_call}, {SIGSEGV, on_crash}, {SIGABRT, on_crash}};

    for (size_t i = 0; i < COUNT_OF(handlers); i++) {
        const struct sigaction action = {.sa_sigaction = handlers[i].handler,
                                         .sa_flags = (int)(SA_SIGINFO | SA_RESETHAND)};
        if (sigaction(handlers[i].signal, &action, NULL) != 0)
            return problem_set(problem, "cannot handle signals: %s", strerror(errno));
    }
    return true;
}
