/* spoolctl: runs a solver by hand, and looks after a spool. */
#include "base/buffer.h"
#include "base/memory.h"
#include "cli/cli.h"
#include "spoolctl/commands.h"

#include <string.h>

static const struct command {
    const char *name, *summary;
    int (*run)(int argc, char **argv);
} commands[] = {
    {"solve", "run one file through a solver, with no daemon", command_solve},
    {"generate", "print a valid input for a solver, to test with", command_generate},
    {"check", "solve one file, and grade answers to it", command_check},
    {"solvers", "list the solvers, or one solver's options", command_solvers},
    {"submit", "copy files into the spool, and wait for their results if asked", command_submit},
    {"status", "show what waits, runs, is done and has failed, and why", command_status},
    {"log", "tell what became of each job", command_log},
    {"retry", "put failed inputs back", command_retry},
    {"pause", "start no more jobs of some queues, or of all", command_pause},
    {"resume", "let paused queues go on", command_resume},
    {"cancel", "end a waiting or running job", command_cancel},
};

static const struct command *find_command(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        if (strcmp(name, commands[i].name) == 0)
            return &commands[i];
    return NULL;
}

int main(int argc, char **argv)
{
    const struct command *found = argc > 1 ? find_command(argv[1]) : NULL;
    if (found)
        return cli_finish(found->run(argc - 1, argv + 1));
    for (int i = 2; i < argc && argv[1][0] == '-'; i++)
        if (find_command(argv[i]))
            cli_misuse("spoolctl", "put the command '%s' before the flags", argv[i]);

    static struct buffer about; /* Static, since every path from here exits. */
    buffer_add_text(&about, "Commands, each with a --help of its own:");
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        buffer_format(&about, "\n  %-24s %s", commands[i].name, commands[i].summary);
    const struct cli_command command = {"spoolctl", "COMMAND [ARGUMENT...]", buffer_text(&about),
                                        &(struct cli_flag){0}, 1};
    struct cli_list words = cli_parse(&command, argc > 2 ? 2 : argc, argv);
    if (words.count > 0)
        cli_misuse(command.name, "unknown command '%s'", words.items[0]);
    cli_misuse(command.name, "a command is missing");
}
