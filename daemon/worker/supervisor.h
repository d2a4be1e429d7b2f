/* The worker's own process, which stays outside the sandbox and runs no solver's code.
 *
 * It starts one confined child at a time. The child leads a process group that nothing can leave,
 * and the supervisor adopts its orphans, so it can count them all, kill them all and wait for them
 * all. Meanwhile it answers the calls that the filter asks about: see calls.h. */
#ifndef WORKER_SUPERVISOR_H
#define WORKER_SUPERVISOR_H

#include "wire/message.h"
#include "worker/calls.h"
#include "worker/confine.h"

#include <poll.h>

/* The child's socket to its supervisor, which reads it once the child has ended. Exec closes it. */
#define NOTES_FD 5

#define SUPERVISOR_MAX_PIPES 3

struct supervisor {
    const struct setup *setup;
    struct confinement confinement;
    struct words readable;
    uint64_t version; /* Of `readable`, when the ruleset was made. */
    struct scratch scratch;
    int sigchld, death_pipe[2];

    struct calls calls; /* Also has the child's process id. */
    int notes;
    uint64_t next_check; /* In ms; 0 while nothing needs watching. */
    bool over_memory;    /* At the last check. */

    /* How the child ended. VERDICT_SOLVED means by itself, with `status`. */
    enum verdict verdict;
    struct diagnostic diagnostic;
    int status;
    char note[DIAGNOSTIC_MESSAGE_SIZE];
};

/* `readable` is what the child may read besides the system's files. Quits on failure. */
void supervisor_open(struct supervisor *supervisor, const struct setup *setup, enum filter filter,
                     const struct words *readable);

/* Returns true in the confined child, with `standard` as its first three descriptors and no others
 * above NOTES_FD, and false in the supervisor. Quits on failure. */
bool supervisor_fork(struct supervisor *supervisor, const int standard[static 3]);

/* Waits for anything to happen, also on `pipes`. Returns false once the child has ended, or must.
 * Quits when the daemon hangs up. */
bool supervisor_wait(struct supervisor *supervisor, struct pollfd *pipes, size_t count);

/* Kills the child's group, waits until none of it is left, and fills in how the child ended. Quits
 * if the child was killed from outside. */
void supervisor_reap(struct supervisor *supervisor);

/* Ends the child and the worker, and tells the daemon why: see MESSAGE_EXIT_BASE. */
__attribute__((format(printf, 3, 4))) _Noreturn void
supervisor_quit(struct supervisor *supervisor, enum verdict verdict, const char *format, ...);

#endif
