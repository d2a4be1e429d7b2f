/* spoolctl solve: runs one job, and prints its result. */
#include "spoolctl/commands.h"
#include "spoolctl/outputs.h"
#include "spoolctl/solve_tree.h"

#include <stdlib.h>
#include <string.h>

int command_solve(int argc, char **argv)
{
    struct run_request request = {0};
    const char *output = NULL;
    const struct cli_flag flags[] = {
        RUN_SOLVER_FLAG(&request),
        {.name = "queue",
         .argument = "NAME",
         .help = "use this queue's solver, options and limits",
         .value = &request.queue},
        RUNNER_CONFIG_FLAG(&request.config),
        RUNNER_PLUGINS_FLAG(&request.plugins),
        RUN_OPTION_FLAG(&request),
        {.name = "no-sandbox",
         .help = "run plugins outside the sandbox, for gdb, valgrind or a sanitizer",
         .given = &request.unconfined},
        OUTPUTS_FLAG(&output),
        {0},
    };
    const struct cli_command command = {
        "spoolctl solve",
        "[--solver NAME | --queue NAME] [--config FILE] [--plugins DIR] [-o KEY=VALUE]... "
        "[--no-sandbox] [FILE | --output DIR FOLDER]",
        "Runs FILE, or standard input, through a solver in its sandbox, and prints the result.",
        flags, 1};
    struct cli_list files = cli_parse(&command, argc, argv);
    if (request.solver && request.queue)
        cli_misuse(command.name, "--solver and --queue do not go together");
    if (files.count > 0 && strcmp(files.items[0], "-") != 0)
        request.path = files.items[0];
    if (output && !request.path)
        cli_misuse(command.name, "--output takes one folder");
    if (output && request.unconfined)
        cli_misuse(command.name, "--output and --no-sandbox do not go together");

    int status = output ? solve_tree(&request, output) : run_and_print(&request);
    free(request.assignments.items);
    return status;
}
