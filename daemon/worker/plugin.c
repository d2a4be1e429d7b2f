#include "worker/plugin.h"

#include "base/memory.h"
#include "worker/crash_handler.h"
#include "worker/server.h"
#include "worker/usage.h"
#include "worker/zygote.h"

#include <errno.h>
#include <libgen.h>
#include <malloc.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

/* Each thread's stack and each of malloc's heaps takes address space, which `memory` limits. Left
 * alone, OpenMP and malloc would choose their number by the processors. */
static bool set_environment(const struct setup *setup, const char *home)
{
    char threads[32];
    snprintf(threads, sizeof threads, "%d",
             (int)MIN(1 + setup->memory / (4 * LIMITS_STACK), USAGE_MAX_TASKS / 2));
    mallopt(M_ARENA_MAX, (int)(1 + (setup->memory >> 30)));
    bool set = setenv("OMP_THREAD_LIMIT", threads, true) == 0 && setenv("TZ", "UTC0", true) == 0 &&
               setenv("HOME", home, true) == 0 && setenv("TMPDIR", home, true) == 0;
    tzset(); /* Or even gmtime() would open a file. */
    return set;
}

/* The plugin's folder is entered for one that finds its libraries by $ORIGIN: see catalog/origin.h.
 * Any other can do without that folder, which may be gone by now. */
static bool load(const struct setup *setup, const char *home, struct host *host,
                 struct problem *problem)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s", setup->path);
    if (chdir(dirname(path)) != 0)
        errno = 0;
    return host_load(host, PLUGIN_PATH, problem) &&
           (chdir(home) == 0 || problem_set(problem, "%s: %s", home, strerror(errno)));
}

/* A process is forked without its threads, and a library may wait for them for ever. */
static bool has_threads(void)
{
    struct stat tasks;
    return stat("/proc/self/task", &tasks) == 0 && tasks.st_nlink > 2 + 1;
}

static _Noreturn void run_child(struct server *server, const struct supervisor *supervisor)
{
    const struct setup *setup = supervisor->setup;
    const struct scratch *scratch = &supervisor->scratch;
    const char *home = scratch->root >= 0 ? scratch->paths[SCRATCH_HOME] : "/";
    struct greeting *greeting = &server->greeting;
    greeting->has_landlock = supervisor->confinement.ruleset >= 0;
    setvbuf(stdout, NULL, _IONBF, 0); /* No process here ends by exit(), which would flush it. */

    struct problem problem = {"cannot set the environment"};
    if (!setup->path[0])
        server->host.manifest = (struct manifest){.name = "none", .reusable = true};
    else if (!set_environment(setup, home) ||
             !crash_handler_install(greeting->has_landlock, &problem) ||
             !load(setup, home, &server->host, &problem))
        server_give_up(server, &problem);

    greeting->manifest = server->host.manifest;
    greeting->one_job = !greeting->manifest.reusable && has_threads();
    bool forks = !greeting->manifest.reusable && !greeting->one_job;
    if (prctl(CALLS_EVENT, EVENT_LOADED, forks) != 0) {
        problem_set(&problem, "the supervisor does not answer: %s", strerror(errno));
        server_give_up(server, &problem);
    }
    server_greet(server);
    if (forks)
        zygote_serve(server);
    for (;;)
        server_answer(server);
}

/* The daemon shows the rest of the note as the stack. */
static _Noreturn void report_end(struct supervisor *supervisor)
{
    enum crash crash = (enum crash)supervisor->note[0];
    memmove(supervisor->note, supervisor->note + 1, sizeof supervisor->note - 1);
    if (!crash)
        supervisor->note[0] = '\0';

    if (supervisor->verdict != VERDICT_SOLVED)
        supervisor_quit(supervisor, supervisor->verdict, "%s", supervisor->diagnostic.message);
    if (crash == CRASH_NO_MEMORY)
        supervisor_quit(supervisor, VERDICT_NO_MEMORY, "out of memory");
    if (crash == CRASH_STACK_OVERFLOW)
        supervisor_quit(supervisor, VERDICT_CRASHED,
                        "crashed: stack overflow (SIGSEGV); a solver's stack holds %s",
                        quantity_show(QUANTITY_SIZE, LIMITS_STACK).text);
    diagnostic_set_death(&supervisor->diagnostic, supervisor->status);
    supervisor_quit(supervisor, VERDICT_CRASHED, "%s", supervisor->diagnostic.message);
}

void plugin_serve(struct channel *channel, const struct setup *setup)
{
    /* A stack is read from the worker's own file too, unless an upgrade has removed that. */
    struct words readable = {0};
    struct problem problem;
    char worker[PATH_MAX];
    if (realpath("/proc/self/exe", worker) && !words_add(&readable, worker, &problem))
        readable.size = 0;

    struct supervisor *supervisor = memory_zeroed(sizeof *supervisor);
    supervisor_open(supervisor, setup, FILTER_PLUGIN, &readable);
    /* Before the limits, since all later memory counts as the job's. */
    struct server *server = server_open(channel, setup, &problem);
    if (!server)
        supervisor_quit(supervisor, VERDICT_REFUSED, "%s", problem.text);
    if (supervisor_fork(supervisor, (int[]){STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}))
        run_child(server, supervisor);

    while (supervisor_wait(supervisor, NULL, 0))
        continue;
    supervisor_reap(supervisor);
    report_end(supervisor);
}
