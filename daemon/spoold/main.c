/* spoold: the command line, and the process's own settings. */
#include "base/log.h"
#include "cli/cli.h"
#include "spoold/join.h"
#include "spoold/server.h"
#include "spoold/service.h"

#include <malloc.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#ifdef SPOOLD_SANITIZE
#include <sanitizer/lsan_interface.h>
#endif

static void prepare_process(void)
{
    umask(S_IRWXO);
    signal(SIGPIPE, SIG_IGN); /* A log that nobody reads. */
    signal(SIGIO, SIG_IGN);   /* A writer who opens a file while it is leased. */
    signal(SIGXFSZ, SIG_IGN); /* A result over `ulimit -f` waits, as on a full disk. */

    /* The daemon keeps its service's CAP_LEASE, and no worker inherits it. */
    prctl(PR_CAP_AMBIENT, PR_CAP_AMBIENT_CLEAR_ALL, 0, 0, 0);

    /* Blocks are made on one thread and freed on another, and a heap for each thread would keep
     * creeping up with the largest batch that it has seen. */
    mallopt(M_ARENA_MAX, 1);

    /* Each worker takes two descriptors, and each large input that waits for one takes another. */
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
}

/* A stop does not wait for the threads of libnats, and the exit handler of OpenSSL would free what
 * they use. So no exit handler runs. */
static _Noreturn void leave(int status)
{
#ifdef SPOOLD_SANITIZE
    __lsan_do_leak_check();
#endif
    _exit(status);
}

int main(int argc, char **argv)
{
    service_hold_signals();
    struct arguments arguments = {0};
    bool check = false;
    const struct cli_flag flags[] = {
        {.name = "config",
         .argument = "FILE",
         .help = "read these settings",
         .value = &arguments.config},
        {.name = "spool",
         .argument = "DIR",
         .help = "use this spool, not " SETTINGS_DEFAULT_SPOOL,
         .value = &arguments.spool},
        {.name = "plugins",
         .argument = "DIR",
         .help = "also load the *.so files in DIR",
         .value = &arguments.plugins},
        {.name = "once",
         .help = "exit when the files that are there are done",
         .given = &arguments.once},
        {.name = "check",
         .help = "test the settings, plugins and spool, and exit",
         .given = &check},
        {.name = "join",
         .help = "keep no spool, and solve jobs for the [cluster]",
         .given = &arguments.join},
        {0},
    };
    const struct cli_command command = {
        "spoold", "[--config FILE] [--spool DIR] [--plugins DIR] [--once | --check] [--join]",
        "Runs each file dropped into the spool's in/ through a solver, and publishes the result "
        "in\n"
        "out/, exactly once. SIGTERM stops it, and SIGHUP reloads the settings and plugins.",
        flags, 0};
    cli_parse(&command, argc, argv);
    if (arguments.once && check)
        cli_misuse(command.name, "--once and --check do not go together");
    if (arguments.join && (arguments.once || arguments.spool))
        cli_misuse(command.name, "--join keeps no spool, so it takes neither --once nor --spool");

    prepare_process();
    struct problem problem;
    if (!layout_find(&arguments.layout, &problem)) {
        log_error("%s", problem.text);
        return EXIT_TROUBLE;
    }
    const struct role *role = arguments.join ? &join_role : &server_role;
    leave(cli_finish(service_run(&arguments, check ? NULL : role)));
}
