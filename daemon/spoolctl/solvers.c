/* spoolctl solvers: prints the catalog. */
#include "base/escape.h"
#include "base/log.h"
#include "cli/cli.h"
#include "spoolctl/commands.h"
#include "spoolctl/runner.h"

#include <inttypes.h>
#include <string.h>

static void add_cell(struct buffer *to, const char *text, size_t width)
{
    size_t columns = escape_text(to, text);
    buffer_format(to, "%*s", (int)(columns < width ? width - columns : 0) + 2, "");
}

static void list_solvers(struct buffer *to, const struct catalog *catalog)
{
    size_t name_width = 0, version_width = 0;
    for (size_t i = 0; i < catalog->solver_count; i++) {
        const struct manifest *manifest = &catalog->solvers[i]->manifest;
        if (strlen(manifest->name) > name_width)
            name_width = strlen(manifest->name);
        if (strlen(manifest->version) > version_width)
            version_width = strlen(manifest->version);
    }
    for (size_t i = 0; i < catalog->solver_count; i++) {
        const struct manifest *manifest = &catalog->solvers[i]->manifest;
        add_cell(to, manifest->name, name_width);
        add_cell(to, manifest->version, version_width);
        escape_text(to, manifest->summary);
        buffer_add_text(to, "\n");
    }
}

static void describe_option(struct buffer *to, const struct manifest_option *option)
{
    buffer_format(to, "  %s = ", option->name);
    escape_text(to, option->default_value);
    buffer_add_text(to, "  (");
    if (option->type == SPOOLD_INTEGER)
        buffer_format(to, "%" PRId64 " to %" PRId64, option->min, option->max);
    else if (option->type == SPOOLD_CHOICE)
        escape_text(to, option->choices);
    else
        buffer_add_text(to, option->type == SPOOLD_BOOLEAN ? "yes|no" : "text");
    buffer_add_text(to, ")\n      ");
    escape_text(to, option->help);
    buffer_add_text(to, "\n");
}

static void describe_solver(struct buffer *to, const struct solver *solver)
{
    const struct manifest *manifest = &solver->manifest;
    buffer_format(to, "%s ", manifest->name);
    escape_text(to, manifest->version);
    buffer_add_text(to, ": ");
    escape_text(to, manifest->summary);
    buffer_add_text(to, solver->program ? "\nProgram: " : "\nPlugin: ");
    escape_text(to, solver->path);
    buffer_format(to, "\nRecognises its files by their content: %s\n%s\n",
                  manifest->has_probe ? "yes" : "no",
                  manifest->option_count > 0 ? "Options, with their defaults:" : "Options: none");
    for (size_t i = 0; i < manifest->option_count; i++)
        describe_option(to, &manifest->options[i]);
}

int command_solvers(int argc, char **argv)
{
    struct runner_request request = {0};
    const struct cli_flag flags[] = {
        RUNNER_CONFIG_FLAG(&request.config), RUNNER_PLUGINS_FLAG(&request.plugins), {0}};
    const struct cli_command command = {
        "spoolctl solvers", "[--config FILE] [--plugins DIR] [NAME]",
        "Lists the solvers, or the options of the one named.", flags, 1};
    struct cli_list names = cli_parse(&command, argc, argv);

    struct runner runner = {0};
    if (!runner_open(&runner, &request))
        return EXIT_TROUBLE;

    SCOPED_BUFFER(text);
    struct problem problem;
    const struct solver *solver = NULL;
    if (names.count == 0)
        list_solvers(&text, runner.catalog);
    else if ((solver = catalog_find(runner.catalog, names.items[0], &problem)))
        describe_solver(&text, solver);
    else
        log_error("%s", problem.text);
    fputs(buffer_text(&text), stdout);
    runner_close(&runner);
    return names.count == 0 || solver ? EXIT_OK : EXIT_TROUBLE;
}
