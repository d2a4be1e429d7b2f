/* spoolctl generate: has a solver write a valid input. */
#include "base/quantity.h"
#include "spoolctl/commands.h"
#include "spoolctl/run.h"

#include <stdlib.h>

#define COMMAND "spoolctl generate"

static uint64_t read_number(const char *flag, const char *text)
{
    int64_t number;
    struct problem problem;
    if (!quantity_parse(QUANTITY_COUNT, text, 0, INT64_MAX, &number, &problem))
        cli_misuse(COMMAND, "%s: %s", flag, problem.text);
    return (uint64_t)number;
}

int command_generate(int argc, char **argv)
{
    struct run_request request = {.kind = TASK_GENERATE};
    const char *seed = "1", *size = "0";
    const struct cli_flag flags[] = {
        {.name = "seed",
         .argument = "N",
         .help = "choose which input; the default is 1",
         .value = &seed},
        {.name = "size",
         .argument = "N",
         .help = "write this many programs, commands or cases",
         .value = &size},
        RUNNER_CONFIG_FLAG(&request.config),
        RUNNER_PLUGINS_FLAG(&request.plugins),
        RUN_OPTION_FLAG(&request),
        {0},
    };
    const struct cli_command command = {
        COMMAND, "SOLVER [--seed N] [--size N] [--config FILE] [--plugins DIR] [-o KEY=VALUE]...",
        "Prints a valid input for SOLVER, the same one for the same seed and size.", flags, 1};
    struct cli_list solvers = cli_parse(&command, argc, argv);
    if (solvers.count == 0)
        cli_misuse(COMMAND, "a solver is missing");
    request.solver = solvers.items[0];
    request.seed = read_number("--seed", seed);
    request.size = read_number("--size", size);

    int status = run_and_print(&request);
    free(request.assignments.items);
    return status;
}
