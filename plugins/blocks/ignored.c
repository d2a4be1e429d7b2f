#include "blocks/ignored.h"

void ignored_start(struct ignored *ignored, const char *text)
{
    ignored->commands = ignored->total = ignored->listed = 0;
    ignored->counted = text;
    ignored->line = 1;
}

static size_t line_of(struct ignored *ignored, const struct command *command)
{
    for (const char *at = ignored->counted; at < command->source; at++)
        ignored->line += at[0] == '\n' || (at[0] == '\r' && at[1] != '\n');
    ignored->counted = command->source;
    return ignored->line;
}

void ignored_collect(struct ignored *ignored, const struct command *commands, size_t count)
{
    ignored->commands += count;
    for (const struct command *command = commands; command < commands + count; command++) {
        ignored->total += command->ignored;
        if (ignored->listed < EXPLAIN_LIST_MAX && command->ignored)
            ignored->list[ignored->listed++] =
                (struct ignored_command){*command, line_of(ignored, command)};
    }
}
